"""Work that nobody waits for, and that ends with the process. Each job is a short-lived task."""

import asyncio
from collections.abc import Callable, Coroutine
from itertools import count
from math import inf
from time import monotonic
from typing import Any

import structlog

from bot.clock import Cancel, Clock
from bot.errors import OutdatedError

log = structlog.get_logger()

Job = Coroutine[Any, Any, object]


class Jobs:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._tasks: set[asyncio.Task[None]] = set()
        self._alarms: dict[int, Cancel] = {}
        self._alarm_ids = count()
        self._ended_at = -inf

    def soon(self, job: Job) -> asyncio.Task[None]:
        """Start it now. If it fails, that is logged and nothing else is affected."""

        async def run() -> None:
            try:
                await job
            except OutdatedError:
                log.debug("job.outdated")
            except Exception:
                log.exception("job.failed")

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._end)
        task.add_done_callback(lambda _: job.close())  # it may have been cancelled before it began
        return task

    def _end(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self._ended_at = monotonic()

    def at(self, when: float, make_job: Callable[[], Job]) -> Cancel:
        """Start it then, unless the process has ended."""
        alarm_id = next(self._alarm_ids)

        def ring() -> None:
            del self._alarms[alarm_id]
            self.soon(make_job())

        def cancel() -> None:
            if cancel_alarm := self._alarms.pop(alarm_id, None):
                cancel_alarm()

        self._alarms[alarm_id] = self.clock.call_at(when, ring)
        return cancel

    def seconds_idle(self) -> float:
        """Of real time, since the last job ended."""
        return 0 if self._tasks else monotonic() - self._ended_at

    async def idle(self) -> None:
        """Wait until no job is running."""
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def close(self, grace: float) -> None:
        """Give running jobs this many seconds, then drop them."""
        self._disarm()
        try:
            await asyncio.wait_for(self.idle(), grace)
        except TimeoutError:
            for task in self._tasks:
                task.cancel()
            await self.idle()
        self._disarm()

    def _disarm(self) -> None:
        while self._alarms:
            self._alarms.popitem()[1]()

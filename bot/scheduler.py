"""Work that nobody waits for: after-work, and timers that survive a restart. Each job is a short-lived task."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from itertools import count
from typing import Any, TypeVar

import structlog

from bot.clock import Cancel, Clock
from bot.errors import OutdatedError
from bot.store import Record, Records
from bot.store.timers import Timers

log = structlog.get_logger()

Job = Coroutine[Any, Any, object]
R = TypeVar("R", bound=Record)


class Scheduler:
    def __init__(self, clock: Clock, records: Records) -> None:
        self.clock = clock
        self._timers = Timers(records)
        self._handlers: dict[str, Callable[[Any], Awaitable[object]]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._alarms: dict[int, Cancel] = {}
        self._alarm_ids = count()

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
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: job.close())  # it may have been cancelled before it began
        return task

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

    def on_timer(self, kind: str, handler: Callable[[Any], Awaitable[object]]) -> None:
        """The handler gets each record as its kind's type."""
        self._handlers[kind] = handler

    async def set_timer(self, due: float, record: R) -> R:
        """Keep the record until `due`, then erase it and hand it to its kind's handler. Erasing it sooner cancels."""
        record = await self._timers.add(due, record)
        if due <= self.clock.now():
            self.soon(self._fire(record.id))
        else:
            self.at(due, partial(self._fire, record.id))
        return record

    async def resume(self, serves: Callable[[str], bool]) -> None:
        """Arm the timers that an earlier run stored for the servers that this one serves. Overdue ones fire at once."""
        for record_id, due, server in await self._timers.all():
            if serves(server):
                self.at(due, partial(self._fire, record_id))

    async def _fire(self, record_id: int) -> None:
        if taken := await self._timers.take(record_id, self.clock.now()):
            record, again = taken
            if again:
                self.at(again, partial(self._fire, record_id))
            await self._handlers[record.kind](record)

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

"""Time, injected so that a day of chat can replay in a second."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Protocol

MINUTE, HOUR, DAY = 60, 3600, 86400

Cancel = Callable[[], None]


class Clock(Protocol):
    """Tells the time and sets alarms, so that a test can stand in for it."""

    def now(self) -> float:
        """Seconds since the Unix epoch."""

    def call_at(self, when: float, callback: Callable[[], object]) -> Cancel: ...


class SystemClock:
    def now(self) -> float:
        return time.time()

    def call_at(self, when: float, callback: Callable[[], object]) -> Cancel:
        return asyncio.get_running_loop().call_later(max(0, when - self.now()), callback).cancel


class ManualClock:
    """A clock for tests, which stands still until it is moved."""

    def __init__(self, start: float) -> None:
        self._now = start
        self._alarms: list[tuple[float, Callable[[], object]]] = []

    def now(self) -> float:
        return self._now

    def call_at(self, when: float, callback: Callable[[], object]) -> Cancel:
        alarm = (when, callback)
        self._alarms.append(alarm)

        def cancel() -> None:
            with suppress(ValueError):
                self._alarms.remove(alarm)

        return cancel

    @property
    def next_alarm(self) -> float | None:
        return min((when for when, _ in self._alarms), default=None)

    def advance(self, seconds: float) -> None:
        """Move on, ringing each alarm at its own time."""
        end = self._now + seconds
        while due := [alarm for alarm in self._alarms if alarm[0] <= end]:
            when, callback = alarm = min(due, key=lambda alarm: alarm[0])
            self._alarms.remove(alarm)
            self._now = max(self._now, when)
            callback()
        self._now = end


@asynccontextmanager
async def deadline(clock: Clock, when: float) -> AsyncIterator[None]:
    """Like `asyncio.timeout_at`, on this clock: raise TimeoutError if the block is still running then."""
    async with asyncio.timeout(None) as scope:
        cancel = clock.call_at(when, lambda: scope.reschedule(0))
        try:
            yield
        finally:
            cancel()


async def sleep(clock: Clock, seconds: float) -> None:
    if seconds > 0:
        with suppress(TimeoutError):
            async with deadline(clock, clock.now() + seconds):
                await asyncio.Future()

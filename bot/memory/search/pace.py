"""Work on old memories gives way to conversation."""

import asyncio
from collections.abc import Awaitable, Callable
from math import inf
from time import monotonic

QUIET_SECONDS = 10
BUSY_SHARE = 0.05


class Pace:
    """It shares out the processor, so it goes by real time and not by the injected clock."""

    def __init__(self, seconds_idle: Callable[[], float] = lambda: inf) -> None:
        self._seconds_idle = seconds_idle

    async def repeat(self, step: Callable[[], Awaitable[bool]]) -> None:
        """For as long as it says that there is more: flat out in a quiet spell, and otherwise with rests."""
        while True:
            began, running = monotonic(), asyncio.ensure_future(step())
            try:
                if not await asyncio.shield(running):
                    return
            finally:
                await asyncio.wait([running])  # even if cancelled, so that the database is not closed under it
            rested = began + (monotonic() - began) / BUSY_SHARE
            while (seconds := min(rested - monotonic(), QUIET_SECONDS - self._seconds_idle())) > 0:  # noqa: ASYNC110
                await asyncio.sleep(seconds)  # a turn may come meanwhile, and put the quiet spell off

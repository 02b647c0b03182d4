"""Work on old memories gives way to conversation."""

import asyncio
from collections.abc import Awaitable, Callable
from math import inf
from time import monotonic

QUIET_SECONDS = 10
BUSY_SHARE = 0.05


class Pace:
    """It shares out the processor, so it goes by real time and not by the injected clock."""

    def __init__(self) -> None:
        self.is_busy: Callable[[], bool] = lambda: False
        self._busy_until = -inf

    async def repeat(self, step: Callable[[], Awaitable[bool]]) -> None:
        """For as long as it says that there is more: flat out in a quiet spell, and otherwise with rests."""
        while True:
            began, running = monotonic(), asyncio.ensure_future(step())
            try:
                if not await asyncio.shield(running):
                    return
            finally:
                await asyncio.wait([running])  # even if cancelled, so that the database is not closed under it
            if self.is_busy():
                self._busy_until = monotonic() + QUIET_SECONDS
            rested = began + (monotonic() - began) / BUSY_SHARE
            while (seconds := min(rested, self._busy_until) - monotonic()) > 0:  # noqa: ASYNC110 (the end moves)
                await asyncio.sleep(seconds)

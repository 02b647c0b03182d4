"""Filling a window from the venue, without letting a slow venue hold up a turn."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import structlog

from bot.clock import MINUTE, Clock, deadline
from bot.events import Event, Room
from bot.scenes.openers import Openers
from bot.scenes.window import WINDOW, Scene
from bot.scheduler import Scheduler
from bot.store import Retracted
from bot.text.echoes import Passage
from bot.venue import Venue, VenueError

log = structlog.get_logger()

T = TypeVar("T")

REFILL_SECONDS = 15  # a rate limit on reading history must not use up the turn


@dataclass
class Refills:
    venue: Venue
    openers: Openers
    scheduler: Scheduler
    retracted: Retracted
    sift: Callable[[Sequence[Event]], Awaitable[list[Event]]]

    async def fill(self, room: Room, scene: Scene) -> None:
        if scene.refill or self.scheduler.clock.now() >= scene.retry_at:
            scene.refill = scene.refill or self.scheduler.soon(self._refill(room, scene))
            await wait_a_little(self.scheduler.clock, scene.refill)
        if room.parent:
            scene.opener = None if scene.find(room.id) else await self._opener(room)

    async def _refill(self, room: Room, scene: Scene) -> None:
        if (space := WINDOW - len(scene.events)) <= 0:
            return
        try:
            history = await self.venue.history(room, limit=space, before=scene.events[0].id if scene.events else None)
        except VenueError as error:
            log.warning("history.unavailable", room=room.id, cause=str(error))
            # The next turn tries again. After that it is likely a missing permission, and Discord bans for too many.
            scene.refill, scene.retry_at = None, self.scheduler.clock.now() + (MINUTE if scene.retry_at else 0)
            return
        seen = await self.sift(history)
        earlier = [event for event in seen if event.id not in scene.removed and not scene.find(event.id)]
        scene.events = deque([*earlier, *scene.events], scene.events.maxlen)

    async def _opener(self, room: Room) -> Event | None:
        """Sifted for each turn, since it may be hidden from another room."""
        if not (opener := await _unless_slow(self.scheduler.clock, self.openers.of(room))):
            return None
        self.retracted.still_holds(opener.id, Passage.of(opener).text)
        return next(iter(await self.sift([opener])), None)


async def wait_a_little(clock: Clock, reading: asyncio.Task[None]) -> None:
    """For something that is being read from the venue. If that is slow it goes on, for a later turn."""
    if not reading.done():
        await _unless_slow(clock, asyncio.shield(reading))


async def _unless_slow(clock: Clock, reading: Awaitable[T]) -> T | None:
    with suppress(TimeoutError):
        async with deadline(clock, clock.now() + REFILL_SECONDS):
            return await reading
    return None

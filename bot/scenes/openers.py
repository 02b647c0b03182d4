"""A thread's first message, which stays in sight however long the thread grows."""

from typing import Protocol, runtime_checkable

import structlog
from cachetools import LRUCache

from bot.events import Event, Room
from bot.personas import MAX_ROOMS
from bot.venue import Venue, VenueError

log = structlog.get_logger()


@runtime_checkable
class HasThreads(Protocol):
    async def opener(self, room: Room) -> Event | None:
        """The message that a thread began with, which has the thread's own id. May raise VenueError."""


class Openers:
    """As the venue gave them, and so not yet sifted."""

    def __init__(self, venue: Venue) -> None:
        self._venue = venue if isinstance(venue, HasThreads) else None
        self._known: LRUCache[str, Event | None] = LRUCache(MAX_ROOMS)

    async def of(self, room: Room) -> Event | None:
        if self._venue and room.id not in self._known:
            try:
                self._known[room.id] = await self._venue.opener(room)
            except VenueError as error:
                log.warning("history.unavailable", room=room.id, cause=str(error))
        return self._known.get(room.id)

    def forget(self, event_id: str) -> Event | None:
        return self._known.pop(event_id, None)

    def forget_all(self) -> None:
        self._known.clear()

    def forget_author(self, account: str) -> None:
        for opener in [one for one in self._known.values() if one and one.author.id == account]:
            self.forget(opener.id)

"""Which rooms' memories may surface in a room, judged now. Unknown means no."""

from dataclasses import dataclass
from functools import lru_cache

from cachetools import LRUCache

from bot.audience import Audience
from bot.events import Room
from bot.personas import MAX_ROOMS
from bot.store import WHOLE_SERVER, Database, rows, where
from bot.venue import Venue

_is_within = lru_cache(maxsize=4096)(Audience.is_within)


@dataclass(frozen=True, slots=True, kw_only=True)
class Reach:
    """What a query may touch. Every read of a memory goes through one."""

    server: str
    persona: str
    rooms: frozenset[str] | None  # None is every room: for the operator, or with `account` for one's own memories
    account: str | None = None

    @property
    def condition(self) -> where.Condition:
        whose = {} if self.account is None else {"account": self.account}
        here = where.equal(server=self.server, persona=self.persona, **whose)
        return here if self.rooms is None else here & where.one_of("room", self.rooms)


class Visibility:
    def __init__(self, database: Database, venue: Venue) -> None:
        self._places = rows.places(database)
        self._venue = venue
        self._noted: LRUCache[str, str] = LRUCache(MAX_ROOMS)

    async def note(self, room: Room) -> None:
        """Say that this room holds memories."""
        # An open thread has its channel's audience, which can still be looked up once the thread is archived.
        judged_by = room.parent if room.parent and not room.audience.sealed else room.id
        if self._noted.get(room.id) != judged_by:
            await self._places.put(
                rows.Place(room=room.id, server=room.server, parent=room.parent, judged_by=judged_by)
            )
            self._noted[room.id] = judged_by

    async def reach(self, here: Room, persona: str) -> Reach:
        places = await self._places.find(server=here.server)
        rooms = {place.room for place in places if self.may_surface(place.judged_by, here)}
        # The whole server's "room" holds what the operator imported for everybody.
        return Reach(server=here.server, persona=persona, rooms=frozenset({*rooms, here.id, WHOLE_SERVER}))

    def may_surface(self, source_id: str, here: Room) -> bool:
        """For two rooms of one server."""
        source, audience = self._venue.room(source_id), (self._venue.room(here.id) or here).audience
        if not source or source_id == here.id:
            return source_id == here.id
        return _is_within(audience, source.audience) and (here.is_adult or not source.is_adult)

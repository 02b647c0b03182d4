"""Which rooms' memories may surface in a room, judged now. Unknown means no."""

from dataclasses import dataclass
from functools import lru_cache

from cachetools import LRUCache
from sqlalchemy import ColumnElement, and_, select

from bot.audience import Audience
from bot.events import Room
from bot.personas import MAX_ROOMS
from bot.store import WHOLE_SERVER, Database, among, tables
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
    def condition(self) -> ColumnElement[bool]:
        record = tables.records.c
        return and_(
            record.server == self.server,
            record.persona == self.persona,
            *([] if self.rooms is None else [among(record.room, self.rooms)]),
            *([] if self.account is None else [record.account == self.account]),
        )


class Visibility:
    def __init__(self, database: Database, venue: Venue) -> None:
        self._database = database
        self._venue = venue
        self._noted: LRUCache[str, str] = LRUCache(MAX_ROOMS)

    async def note(self, room: Room) -> None:
        """Say that this room holds memories."""
        # An open thread has its channel's audience, which can still be looked up once the thread is archived.
        judged_by = room.parent if room.parent and not room.audience.sealed else room.id
        if self._noted.get(room.id) != judged_by:
            place = {"room": room.id, "server": room.server, "parent": room.parent, "judged_by": judged_by}
            await self._database.upsert(tables.places, place)
            self._noted[room.id] = judged_by

    async def reach(self, here: Room, persona: str) -> Reach:
        places = await self._database.read(select(tables.places).filter_by(server=here.server))
        rooms = {place.room for place in places if self.may_surface(place.judged_by, here)}
        # The whole server's "room" holds what the operator imported for everybody.
        return Reach(server=here.server, persona=persona, rooms=frozenset({*rooms, here.id, WHOLE_SERVER}))

    def may_surface(self, source_id: str, here: Room) -> bool:
        """For two rooms of one server."""
        source, audience = self._venue.room(source_id), (self._venue.room(here.id) or here).audience
        if not source or source_id == here.id:
            return source_id == here.id
        return _is_within(audience, source.audience) and (here.is_adult or not source.is_adult)

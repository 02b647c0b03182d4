"""Which rooms' memories may surface in a room, judged now. Unknown means no."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from cachetools import LRUCache

from bot.audience import Audience
from bot.events import Room
from bot.store import WHOLE_SERVER, Database, rows, where
from bot.store.places import Places
from bot.venue import Venue

KNOWN_ROOMS = 50_000  # on all servers together
JUDGED_AT_ONCE = 5  # and then other tasks get a turn

_is_within = lru_cache(maxsize=4096)(Audience.is_within)


@dataclass(frozen=True, slots=True, kw_only=True)
class Reach:
    """What a query may touch. Every read of a memory goes through one."""

    server: str
    persona: str
    rooms: frozenset[str] | None  # None is every room: for the operator, or with `account` for one's own memories
    account: str | None = None
    here: frozenset[str] | None = None  # where what is found will be said: a room, and a thread's channel

    @property
    def condition(self) -> where.Condition:
        whose = {} if self.account is None else {"account": self.account}
        here = where.equal(server=self.server, persona=self.persona, **whose)
        return here if self.rooms is None else here & where.in_rooms(self.rooms)


class Visibility:
    """Works out which rooms' memories may be used in a given room."""

    def __init__(self, database: Database, venue: Venue) -> None:
        self._places = Places(database)
        self._venue = venue
        # By server: for each room, the one that it is judged by, or None if nothing may ever leave it.
        self._known: LRUCache[str, dict[str, str | None]] = LRUCache(
            KNOWN_ROOMS, lambda judges: min(len(judges) + 4, KNOWN_ROOMS)
        )

    async def note(self, room: Room, *, later: bool = False) -> None:
        """Say that this room holds memories, at once or with the next commit."""
        # An open thread has its channel's audience, which can still be looked up once the thread is archived.
        judged_by = room.parent if room.parent and not room.audience.sealed else room.id
        judge = None if room.parent and room.audience.sealed else judged_by
        judges = self._known.get(room.server) or await self._judges(room.server)
        if (room.id, judge) not in judges.items():
            place = rows.Place(room=room.id, server=room.server, parent=room.parent, judged_by=judged_by)
            if later:
                self._places.put_later(place)
            else:
                await self._places.put(place)
            self._known.get(room.server, judges)[room.id] = judge  # it may have been read again meanwhile

    async def reach(self, here: Room, persona: str) -> Reach:
        judges, open_to_here = dict(await self._judges(here.server)), set()
        for count, judge in enumerate(filter(None, set(judges.values())), 1):
            if self.may_surface(judge, here):
                open_to_here.add(judge)
            if not count % JUDGED_AT_ONCE:
                await asyncio.sleep(0)
        rooms = (room for room, judge in judges.items() if judge in open_to_here)
        # The whole server's "room" holds what the operator imported for everybody.
        in_reach, own = frozenset({*rooms, here.id, WHOLE_SERVER}), frozenset({here.id, here.parent or here.id})
        return Reach(server=here.server, persona=persona, rooms=in_reach, here=own)

    async def judge_of(self, server: str, room_id: str) -> Room | None:
        """A room that was noted, or for an archived thread its channel. None if its audience cannot be known."""
        if room := self._venue.room(room_id):
            return room
        judge = (await self._judges(server)).get(room_id)
        return self._venue.room(judge) if judge else None

    async def rooms_where(self, server: str, holds: Callable[[Room], bool]) -> set[str]:
        """Those that hold memories, judged as for `reach`. Never a private thread."""
        judges = dict(await self._judges(server))
        known = filter(None, map(self._venue.room, filter(None, set(judges.values()))))
        passed = {room.id for room in known if holds(room)}
        return {room for room, judge in judges.items() if judge in passed}

    def may_surface(self, source_id: str, here: Room) -> bool:
        """For two rooms of one server."""
        source, audience = self._venue.room(source_id), (self._venue.room(here.id) or here).audience
        if not source or source_id == here.id:
            return source_id == here.id
        return _is_within(audience, source.audience) and (here.is_adult or not source.is_adult)

    async def _judges(self, server: str) -> dict[str, str | None]:
        """Read again only if rooms have come or gone, as they do with an import in another process."""
        judges = self._known.get(server)
        if judges is None or len(judges) != await self._places.count(server):
            judges = self._known[server] = await self._places.judges(server)
        return judges

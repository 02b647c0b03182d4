"""Who gets answers from a document, and which documents a caller may know of."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.api import PUBLIC, WHOLE_SERVER, Caller, Casts, Room, Visibility
from bot.knowledge.kinds import Document


@dataclass(frozen=True, slots=True, kw_only=True)
class Readers:
    channel: str | None  # the name of the one whose readers they are; None is the whole server
    is_sealed: bool = False  # it is used in that very room only
    personas: tuple[str, ...] = ()  # the names of the only ones that know it


def is_open(room: Room) -> bool:
    """Whether what is said there may be repeated anywhere on its server."""
    return PUBLIC.is_within(room.audience) and not room.is_adult


@dataclass
class Audiences:
    visibility: Visibility
    casts: Casts

    async def readable(self, caller: Caller, documents: Sequence[Document]) -> list[Document]:
        rooms = {WHOLE_SERVER, caller.room.id}
        for room_id in {one.room for one in documents} - rooms:
            room = await self.visibility.judge_of(caller.room.server, room_id)
            if caller.reads_everything or caller.may_read(room):
                rooms.add(room_id)
        return [one for one in documents if one.room in rooms]

    async def of(self, document: Document) -> Readers:
        names = {persona.id: persona.name for persona in self.casts.of(document.server)}
        personas = tuple(names.get(one, one) for one in document.personas)
        if document.room == WHOLE_SERVER:
            return Readers(channel=None, personas=personas)
        if not (room := await self.visibility.judge_of(document.server, document.room)):
            return Readers(channel="", is_sealed=True, personas=personas)
        if document.is_confined or room.audience.sealed:
            return Readers(channel=room.name, is_sealed=True, personas=personas)
        return Readers(channel=None if is_open(room) else room.name, personas=personas)

    async def are_alike(self, one: Document, other: Document) -> bool:
        """Whether the same people get answers from both, as from any two public channels."""
        if one.room == other.room:
            return True
        first, second = [
            Room(id=WHOLE_SERVER, server=each.server)
            if each.room == WHOLE_SERVER
            else await self.visibility.judge_of(each.server, each.room)
            for each in (one, other)
        ]
        if not (first and second) or first.is_adult != second.is_adult:
            return False
        return first.audience.is_within(second.audience) and second.audience.is_within(first.audience)

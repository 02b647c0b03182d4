"""Commands by which moderators find and erase what personas remember from the channels in their care."""

from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Annotated

from bot.agents import answerable_for, is_agent
from bot.clock import Clock
from bot.controls.arguments import MAX_NUMBER
from bot.controls.commands import Caller, Option, command
from bot.controls.memories import ShownMemory, shown_memory
from bot.controls.results import Done, RefusalError, Result
from bot.memory import Memory, Reach
from bot.personas import Casts, Persona
from bot.store import WHOLE_SERVER, Record, where
from bot.store.kinds import Remembered
from bot.venue import Button
from bot.wording import say

FOUND = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class PlacedMemory:
    persona: str
    room: str  # empty for what the operator imported for the whole server
    memory: ShownMemory


@dataclass(frozen=True, kw_only=True)
class OverseenMemories(Result):
    code: str = "memory.overseen"
    memories: tuple[PlacedMemory, ...]


@dataclass
class OversightCommands:
    memory: Memory
    casts: Casts
    clock: Clock

    @command("remembered search", rank="moderator")
    async def search(
        self,
        caller: Caller,
        query: Annotated[str, Option("What to look for: words, a subject, a member or a date", most=300)],
        persona: Annotated[Persona | None, Option("Whose memory; by default everybody's")] = None,
    ) -> OverseenMemories:
        """Search what personas remember from the channels that you moderate."""
        server, rooms = caller.room.server, await self._rooms(caller)
        names = {one.id: one.name for one in ([persona] if persona else self.casts.of(server))}
        reaches = (Reach(server=server, persona=key, rooms=rooms) for key in names)
        each = [await self.memory.search.find(query, one, limit=FOUND, now=self.clock.now()) for one in reaches]
        found = [one for one in chain.from_iterable(zip_longest(*each)) if one]  # each one's best first
        found = [one for one in found if not _is_its_members(caller, one)][:FOUND]
        return OverseenMemories(
            memories=tuple(
                PlacedMemory(persona=names[one.persona], room=one.room, memory=shown_memory(one)) for one in found
            ),
            buttons=tuple(
                Button(say("memory.erase_button", number=one.id), f"remembered erase number={one.id}") for one in found
            ),
        )

    @command("remembered erase", rank="moderator")
    async def erase(
        self,
        caller: Caller,
        number: Annotated[int, Option("Its number in /remembered search", least=1, most=MAX_NUMBER)],
    ) -> Done:
        """Erase a memory, with the exchange that it came from. The messages stay in the channel."""
        in_reach = where.in_rooms(await self._rooms(caller))
        found = await self.memory.records.of(Remembered, in_reach, server=caller.room.server, id=number)
        if not found or _is_its_members(caller, found[0]):
            raise RefusalError.because("memory.not_in_reach")
        await self.memory.forget(found)
        return Done("memory.forgotten")

    async def _rooms(self, caller: Caller) -> frozenset[str]:
        if not caller.may_read_back:
            raise RefusalError.because("insight.needs_history")
        rooms = await self.memory.visibility.rooms_where(caller.room.server, caller.looks_after)
        return frozenset({*rooms, caller.room.id, *([WHOLE_SERVER] if caller.moderates_server else [])})


def _is_its_members(caller: Caller, memory: Record) -> bool:
    """An agent has its member's rank, but nothing of theirs."""
    return is_agent(caller.author.id) and memory.account == answerable_for(caller.author.id)

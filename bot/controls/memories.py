"""Commands on what personas remember. An answer is private, so it may show all of the caller's own memories."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from bot.clock import Clock
from bot.controls.arguments import MAX_NUMBER
from bot.controls.commands import Caller, Option, command
from bot.controls.personas import Who
from bot.controls.results import Done, RefusalError, Result
from bot.llm import Tag
from bot.memory import Memory, Reach, Vault
from bot.memory.facts import MAX_LENGTH
from bot.memory.memory import MEMORY_TOKENS
from bot.prompts import clip
from bot.store import WHOLE_SERVER
from bot.store.kinds import Fact, Line, Remembered
from bot.traits.vetting import Screen, passes
from bot.venue import File, VenueError

LISTED = 30


@dataclass(frozen=True, slots=True, kw_only=True)
class ShownMemory:
    number: int
    at: datetime
    is_fact: bool  # about the speaker; otherwise a line of theirs
    speaker: str
    to: str | None
    text: str


@dataclass(frozen=True, kw_only=True)
class MemoryList(Result):
    code: str = "memory.list"
    persona: str
    exchanges: int
    trust: str
    memories: tuple[ShownMemory, ...]


@dataclass(frozen=True, kw_only=True)
class FoundMemories(Result):
    code: str = "memory.found"
    persona: str
    memories: tuple[ShownMemory, ...]


@dataclass
class MemoryCommands:
    memory: Memory
    vault: Vault
    clock: Clock
    screen: Screen | None = None

    @command("memory list")
    async def list_own(self, caller: Caller, persona: Who) -> MemoryList:
        """Show what a persona knows about you, and your latest exchanges with it."""
        facts = await self._own(caller, Fact, persona=persona.id)
        lines = await self._own(caller, Line, persona=persona.id, limit=LISTED)
        known = await self.memory.relationships.between(caller.room.server, persona.id, caller.author)
        memories = tuple(map(shown_memory, [*facts, *lines]))
        return MemoryList(persona=persona.name, exchanges=known.exchanges, trust=known.level, memories=memories)

    @command("memory search")
    async def search(
        self,
        caller: Caller,
        persona: Who,
        query: Annotated[str, Option("What to look for: words, a subject or a date", most=300)],
    ) -> FoundMemories:
        """Search your own exchanges with a persona."""
        # Others' words stay in their channels, whose history the caller may not be allowed to read.
        own = Reach(server=caller.room.server, persona=persona.id, rooms=None, account=caller.author.id)
        found = await self.memory.search.find(query, own, limit=10, now=self.clock.now(), asker=caller.author)
        return FoundMemories(persona=persona.name, memories=tuple(map(shown_memory, found)))

    @command("memory add", needs="consent")
    async def add(
        self, caller: Caller, persona: Who, fact: Annotated[str, Option("A fact about yourself", most=MAX_LENGTH)]
    ) -> Done:
        """Tell a persona a fact about yourself. It may come up wherever this channel's readers are."""
        if not self.memory.is_on(caller.room):
            raise RefusalError.because("memory.is_off")
        tag = Tag(server=caller.room.server, member=caller.author.id, persona=persona.id, purpose="fact screen")
        if self.screen and not await passes(fact, self.screen, tag):
            raise RefusalError.because("memory.screened_out", persona=persona.name)
        kept = await self.memory.facts.add(fact, caller.author, caller.room, persona.id)
        await self.memory.search.catch_up()
        return Done("memory.added", {"persona": persona.name, "number": kept.id})

    @command("memory forget")
    async def forget(
        self,
        caller: Caller,
        number: Annotated[int, Option("Its number in /memory list or search", least=1, most=MAX_NUMBER)],
    ) -> Done:
        """Erase one of your memories, with the exchange that it came from."""
        if not (found := await self._own(caller, Remembered, id=number)):
            raise RefusalError.because("memory.no_such_number")
        await self.memory.forget(found)
        return Done("memory.forgotten")

    @command("memory export")
    async def export(self, caller: Caller) -> Done:
        """Download all that the personas of this server remember of you."""
        memories = [
            {
                "number": one.id,
                "kind": one.kind,
                "persona": one.persona,
                "room": one.room,
                "at": datetime.fromtimestamp(one.at, UTC).isoformat(),
                "speaker": one.speaker,
                "text": one.text,
            }
            for one in reversed(await self._own(caller, Remembered))
        ]
        file = File("memories.json", json.dumps(memories, ensure_ascii=False, indent=1).encode())
        return Done("memory.exported", {"count": len(memories)}, files=(file,))

    @command("memory secrets")
    async def secrets(self, caller: Caller) -> Done:
        """Get back, by DM, the passwords and keys that you told a persona here."""
        try:
            count = await self.vault.give_back(caller.author, caller.room.server)
        except VenueError:
            raise RefusalError.because("memory.dms_closed") from None
        return Done("memory.secrets_sent", {"count": count})

    @command("memory switch", rank="manager")
    async def switch(self, caller: Caller, on: Annotated[bool, Option("Whether personas remember")]) -> Done:
        """Switch long-term memory on or off for this server."""
        await self.memory.choices.change(caller.room.server, WHOLE_SERVER, lambda _: {"memory": on})
        return Done("memory.switched_on" if on else "memory.switched_off")

    async def _own(
        self, caller: Caller, kind: type[Remembered], *, limit: int | None = None, **equal: object
    ) -> list[Remembered]:
        return await self.memory.records.of(
            kind, limit=limit, server=caller.room.server, account=caller.author.id, **equal
        )


def shown_memory(memory: Remembered) -> ShownMemory:
    return ShownMemory(
        number=memory.id,
        at=datetime.fromtimestamp(memory.at, UTC),
        is_fact=isinstance(memory, Fact),
        speaker=" ".join(memory.speaker.split()),
        to=memory.to if isinstance(memory, Line) else None,
        text=clip(" ".join(memory.text.split()), MEMORY_TOKENS),
    )

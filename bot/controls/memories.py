"""Commands on what personas remember. An answer is private, so it may show all of the caller's own memories."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from bot.clock import Clock
from bot.controls.commands import Answer, Caller, Option, RefusalError, command
from bot.controls.personas import Who
from bot.memory import FACT, Memory, Reach, Vault, recollection
from bot.memory.facts import MAX_LENGTH
from bot.scenes import LINE
from bot.store import WHOLE_SERVER, Record, tables
from bot.venue import File, VenueError

LISTED = 30


@dataclass
class MemoryCommands:
    memory: Memory
    vault: Vault
    clock: Clock

    @command("memory list")
    async def list_own(self, caller: Caller, persona: Who) -> Answer:
        """Show what a persona knows about you, and your latest exchanges with it."""
        facts = await self._own(caller, FACT, persona=persona.id)
        lines = await self._own(caller, LINE, persona=persona.id, limit=LISTED)
        known = await self.memory.relationships.between(caller.room.server, persona.id, caller.author)
        heading = f"**{persona.name}** has had {known.exchanges} exchanges with you. Trust level: {known.level}."
        return Answer("\n".join([heading, *_numbered([*facts, *lines])]))

    @command("memory search")
    async def search(
        self, caller: Caller, persona: Who, query: Annotated[str, Option("Words, a meaning or a date", most=300)]
    ) -> Answer:
        """Search your own exchanges with a persona."""
        # Others' words stay in their channels, whose history the caller may not be allowed to read.
        own = Reach(server=caller.room.server, persona=persona.id, rooms=None, account=caller.author.id)
        found = await self.memory.search.find(query, own, limit=10, now=self.clock.now(), asker=caller.author)
        return Answer("\n".join(_numbered(found)) or f"{persona.name} remembers nothing of yours about that.")

    @command("memory add", needs="consent")
    async def add(
        self, caller: Caller, persona: Who, fact: Annotated[str, Option("A fact about yourself", most=MAX_LENGTH)]
    ) -> Answer:
        """Tell a persona a fact about yourself. It may come up wherever this channel's readers are."""
        if not self.memory.is_on(caller.room):
            raise RefusalError("Memory is switched off on this server.")
        kept = await self.memory.facts.add(fact, caller.author, caller.room, persona.id)
        await self.memory.search.catch_up()
        return Answer(f"{persona.name} will remember that, as number {kept.id}.")

    @command("memory forget")
    async def forget(
        self, caller: Caller, number: Annotated[int, Option("From /memory list or search", least=1, most=2**53 - 1)]
    ) -> Answer:
        """Erase one of your memories, with the exchange that it came from."""
        if not (found := await self._own(caller, FACT, LINE, id=number)):
            raise RefusalError("You have no memory with that number here. /memory list shows yours.")
        await self.memory.forget(found)
        return Answer("Forgotten.")

    @command("memory export")
    async def export(self, caller: Caller) -> Answer:
        """Download all that the personas of this server remember of you."""
        memories = [
            {
                "number": one.id,
                "kind": one.kind,
                "persona": one.persona,
                "room": one.room,
                "at": datetime.fromtimestamp(one.at, UTC).isoformat(),
                "speaker": one.details["speaker"],
                "text": one.text,
            }
            for one in reversed(await self._own(caller, FACT, LINE))
        ]
        file = File("memories.json", json.dumps(memories, ensure_ascii=False, indent=1).encode())
        return Answer(f"Memories in the file: {len(memories)}.", files=(file,))

    @command("memory secrets")
    async def secrets(self, caller: Caller) -> Answer:
        """Get back, by DM, the passwords and keys that you told a persona here."""
        try:
            count = await self.vault.give_back(caller.author, caller.room.server)
        except VenueError:
            raise RefusalError("I cannot send you a DM. Allow direct messages from this server first.") from None
        return Answer(f"Sent you {count} by DM." if count else "You have told the cast no secrets here.")

    @command("memory switch", rank="manager")
    async def switch(self, caller: Caller, on: Annotated[bool, Option("Whether personas remember")]) -> Answer:
        """Switch long-term memory on or off for this server."""
        await self.memory.choices.change(caller.room.server, WHOLE_SERVER, lambda _: {"memory": on})
        off = "Memory is off: no conversation is kept or recalled here. Members can erase older ones with /privacy."
        return Answer("Memory is on." if on else off)

    async def _own(self, caller: Caller, *kinds: str, limit: int | None = None, **equal: object) -> list[Record]:
        whose = {"server": caller.room.server, "account": caller.author.id}
        return await self.memory.records.find(tables.records.c.kind.in_(kinds), limit=limit, **whose, **equal)


def _numbered(memories: Iterable[Record]) -> list[str]:
    return [f"`{memory.id}` {recollection(memory)}" for memory in memories]

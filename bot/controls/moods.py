"""The command that shows how the cast is feeling."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from bot.controls.commands import Caller, Option, command
from bot.controls.results import RefusalError, Result
from bot.mind import Mind, in_words
from bot.personas import Casts, Persona


@dataclass(frozen=True, slots=True)
class PersonaMood:
    name: str
    feelings: Mapping[str, float]
    words: tuple[str, ...]  # none if it is steady


@dataclass(frozen=True, kw_only=True)
class Moods(Result):
    code: str = "insight.moods"
    personas: tuple[PersonaMood, ...]


@dataclass
class MoodCommands:
    mind: Mind
    casts: Casts

    @command("mood")
    async def mood(
        self,
        caller: Caller,
        persona: Annotated[Persona | None, Option("Which persona; by default, the whole cast")] = None,
        reset: Annotated[bool, Option("Reset the mood, and clear its thoughts (managers only)")] = False,
    ) -> Moods:
        """Show how the personas feel on this server."""
        if reset and not caller.is_manager:
            raise RefusalError.because("insight.reset_needs_manager")
        moods = []
        for one in [persona] if persona else self.casts.of(caller.room.server):
            if reset:
                await self.mind.reset(caller.room.server, one)
            feelings = await self.mind.mood(caller.room.server, one)
            moods.append(PersonaMood(one.name, feelings, tuple(in_words(feelings))))
        return Moods(personas=tuple(moods))

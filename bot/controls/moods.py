"""The command that shows how the cast is feeling."""

from dataclasses import dataclass
from typing import Annotated

from bot.controls.commands import Answer, Caller, Option, RefusalError, command
from bot.mind import Mind, in_words
from bot.personas import Casts, Persona


@dataclass
class MoodCommands:
    mind: Mind
    casts: Casts

    @command("mood")
    async def mood(
        self,
        caller: Caller,
        persona: Annotated[Persona | None, Option("By default, the whole cast")] = None,
        reset: Annotated[bool, Option("Back to the baseline, with thoughts cleared (managers)")] = False,
    ) -> Answer:
        """Show how the personas feel on this server."""
        if reset and not caller.is_manager:
            raise RefusalError("Resetting a mood needs the Manage Server permission.")
        lines = []
        for one in [persona] if persona else self.casts.of(caller.room.server):
            if reset:
                await self.mind.reset(caller.room.server, one)
            feelings = in_words(await self.mind.mood(caller.room.server, one))
            lines.append(f"**{one.name}** feels {', '.join(feelings) or 'steady'}.")
        return Answer("\n".join(lines))

"""Commands about who is in the cast."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from bot.controls.commands import Answer, Caller, Option, RefusalError, command
from bot.controls.rooms import AUTO, ProfileName, Where, place_of, profile_named
from bot.personas import Casts, Persona
from bot.personas.macros import expand
from bot.prompts import sketch
from bot.store import Choices

T = TypeVar("T")

Who = Annotated[Persona, Option("Which persona")]


@dataclass
class PersonaCommands:
    casts: Casts
    choices: Choices

    @command("persona list")
    async def list_all(self, caller: Caller) -> Answer:
        """List the cast, and who is in this channel."""
        here = self.casts.at(caller.room).personas
        return Answer(
            "\n".join(
                f"**{one.name}**{_also(one)}{'' if one.id in here else ' (disabled here)'}: "
                f"{', '.join(one.interests) or ' '.join(sketch(one, 30).split())}".removesuffix(": ")
                for one in self.casts.of(caller.room.server)
            )
        )

    @command("persona show")
    async def show(self, caller: Caller, persona: Who) -> Answer:
        """Describe one persona."""
        profile = self.casts.at(caller.room).profiles.get(persona.id)
        lines = [
            f"**{persona.name}**{_also(persona)}",
            expand(persona.description, persona, caller.author.label),
            persona.interests and f"Interests: {', '.join(persona.interests)}",
            persona.traits and f"Core traits: {', '.join(trait.name for trait in persona.traits)}",
            f"Here: {profile.name} profile, joins in from {profile.activation_threshold:.2f}"
            if profile
            else "Disabled here",
        ]
        return Answer("\n".join(line for line in lines if line))

    @command("persona enable", rank="manager")
    async def enable(self, caller: Caller, persona: Who, where: Where = "server") -> Answer:
        """Let a persona speak on this server, or in this channel."""
        return await self._switch(caller, persona, where, enabled=True)

    @command("persona disable", rank="manager")
    async def disable(self, caller: Caller, persona: Who, where: Where = "server") -> Answer:
        """Keep a persona out of this server, or this channel."""
        return await self._switch(caller, persona, where, enabled=False)

    @command("persona profile", rank="manager")
    async def profile(self, caller: Caller, persona: Who, profile: ProfileName, where: Where = "channel") -> Answer:
        """Give one persona a thermal profile of its own here."""
        name = profile_named(self.casts, profile)
        await self.choices.change(*place_of(caller, where), lambda old: {"profiles": _set(old.profiles, persona, name)})
        return Answer(f"{persona.name} now uses the {name or 'usual'} profile in this {where}.")

    @command("persona nickname", rank="manager")
    async def nickname(
        self,
        caller: Caller,
        persona: Who,
        nickname: Annotated[str | None, Option("Leave it out to remove the nickname", most=32)] = None,
    ) -> Answer:
        """Give a persona one more name to answer to, on this server only."""
        if nickname := nickname and " ".join(nickname.split()):
            others = (other for other in self.casts.of(caller.room.server) if other.id != persona.id)
            if rival := next((other for other in others if other.is_called(nickname)), None):
                raise RefusalError(f"{rival.name} already answers to that. Pick another nickname.")
            if not any(letter.isalnum() for letter in nickname):
                raise RefusalError("A nickname needs a letter or a digit.")
        place = place_of(caller, "server")
        await self.choices.change(*place, lambda old: {"nicknames": _set(old.nicknames, persona, nickname)})
        return Answer(f"{persona.name} now answers to {nickname} here." if nickname else "The nickname is removed.")

    async def profile_names(self, caller: Caller, values: Mapping[str, Any]) -> list[str]:
        return [*self.casts.library.profiles, AUTO]

    async def _switch(self, caller: Caller, persona: Persona, where: str, *, enabled: bool) -> Answer:
        await self.choices.change(
            *place_of(caller, where), lambda old: {"enabled": _set(old.enabled, persona, enabled)}
        )
        text = f"{persona.name} is now {'enabled' if enabled else 'disabled'} in this {where}."
        if (persona.id in self.casts.at(caller.room).personas) != enabled:
            text += " This channel has a choice of its own, which still holds."
        return Answer(text)


def _also(persona: Persona) -> str:
    return f" (also {', '.join(persona.aliases)})" if persona.aliases else ""


def _set(by_persona: Mapping[str, T], persona: Persona, value: T | None) -> dict[str, T]:
    return {key: kept for key, kept in {**by_persona, persona.id: value}.items() if kept is not None}

"""Commands about who is in the cast."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from bot.controls.commands import Caller, Option, command
from bot.controls.persona_fields import editable
from bot.controls.results import Done, RefusalError, Result
from bot.controls.rooms import AUTO, ProfileName, Where, place_of, profile_named
from bot.personas import Casts, Persona
from bot.personas.macros import expand
from bot.prompts import sketch
from bot.store import Choices

T = TypeVar("T")

OPENING_LENGTH = 100

Who = Annotated[Persona, Option("Which persona")]


@dataclass(frozen=True, slots=True)
class CastMember:
    id: str
    name: str
    aliases: tuple[str, ...]
    interests: tuple[str, ...]
    sketch: str
    is_here: bool


@dataclass(frozen=True, kw_only=True)
class CastList(Result):
    code: str = "personas.list"
    personas: tuple[CastMember, ...]


@dataclass(frozen=True, kw_only=True)
class PersonaDetails(Result):
    code: str = "personas.show"
    name: str
    aliases: tuple[str, ...]
    description: str
    interests: tuple[str, ...]
    traits: tuple[str, ...]
    profile: str | None  # None, as is the threshold, where it is disabled
    threshold: float | None
    nickname: str | None = None  # on this server
    is_enabled_on_server: bool = True  # a channel may have chosen otherwise
    is_own: bool = False  # the server's, and not the operator's
    fields: Mapping[str, Any] | None = None  # what a manager may change, for a manager


@dataclass
class PersonaCommands:
    casts: Casts
    choices: Choices

    @command("persona list")
    async def list_all(self, caller: Caller) -> CastList:
        """List the cast, and who is in this channel."""
        here = self.casts.at(caller.room).personas
        members = (
            CastMember(one.id, one.name, one.aliases, one.interests, _opening(one), one.id in here)
            for one in self.casts.of(caller.room.server)
        )
        return CastList(personas=tuple(members))

    @command("persona show")
    async def show(self, caller: Caller, persona: Who) -> PersonaDetails:
        """Describe one persona."""
        profile = self.casts.at(caller.room).profiles.get(persona.id)
        chosen = self.choices.own(caller.room.server)
        own = self.casts.server_personas.by_server.get(caller.room.server, {}).get(persona.id)
        return PersonaDetails(
            name=persona.name,
            aliases=persona.aliases,
            description=expand(persona.description, persona, caller.author.label),
            interests=persona.interests,
            traits=tuple(trait.name for trait in persona.traits),
            profile=profile.name if profile else None,
            threshold=profile.activation_threshold if profile else None,
            nickname=chosen.nicknames.get(persona.id),
            is_enabled_on_server=chosen.enabled.get(persona.id, True),
            is_own=own is not None,
            fields=editable(own) if own and caller.is_manager else None,
        )

    @command("persona enable", rank="manager")
    async def enable(self, caller: Caller, persona: Who, where: Where = "server") -> Done:
        """Let a persona speak on this server, or in this channel."""
        return await self._switch(caller, persona, where, enabled=True)

    @command("persona disable", rank="manager")
    async def disable(self, caller: Caller, persona: Who, where: Where = "server") -> Done:
        """Keep a persona out of this server, or this channel."""
        return await self._switch(caller, persona, where, enabled=False)

    @command("persona profile", rank="manager")
    async def profile(self, caller: Caller, persona: Who, profile: ProfileName, where: Where = "channel") -> Done:
        """Set how readily one persona joins in here, by giving it a profile of its own."""
        name = profile_named(self.casts, profile)
        await self.choices.change(*place_of(caller, where), lambda old: {"profiles": _set(old.profiles, persona, name)})
        return Done("personas.profile_set", {"persona": persona.name, "profile": name, "where": where})

    @command("persona nickname", rank="manager")
    async def nickname(
        self,
        caller: Caller,
        persona: Who,
        nickname: Annotated[str | None, Option("The extra name; leave it out to remove the nickname", most=32)] = None,
    ) -> Done:
        """Give a persona one more name to answer to, on this server only."""
        if nickname := nickname and " ".join(nickname.split()):
            others = (other for other in self.casts.of(caller.room.server) if other.id != persona.id)
            if rival := next((other for other in others if other.is_called(nickname)), None):
                raise RefusalError.because("personas.nickname_taken", persona=rival.name, option="nickname")
            if not any(letter.isalnum() for letter in nickname):
                raise RefusalError.because("personas.nickname_blank", option="nickname")
        place = place_of(caller, "server")
        await self.choices.change(*place, lambda old: {"nicknames": _set(old.nicknames, persona, nickname)})
        return Done(
            "personas.nickname_set" if nickname else "personas.nickname_removed",
            {"persona": persona.name, "nickname": nickname},
        )

    async def profile_names(self, caller: Caller, values: Mapping[str, Any]) -> list[str]:
        return [*self.casts.library.profiles, AUTO]

    async def _switch(self, caller: Caller, persona: Persona, where: str, *, enabled: bool) -> Done:
        await self.choices.change(
            *place_of(caller, where), lambda old: {"enabled": _set(old.enabled, persona, enabled)}
        )
        is_overridden = (persona.id in self.casts.at(caller.room).personas) != enabled
        data = {"persona": persona.name, "enabled": enabled, "where": where, "is_overridden": is_overridden}
        return Done("personas.switched", data)


def _opening(persona: Persona) -> str:
    """The first words about it, cut between two where its script has spaces."""
    text = " ".join(sketch(persona, 300).split())
    return text if len(text) <= OPENING_LENGTH else text[:OPENING_LENGTH].rsplit(" ", 1)[0].rstrip(".,;:") + "…"


def _set(by_persona: Mapping[str, T], persona: Persona, value: T | None) -> dict[str, T]:
    return {key: kept for key, kept in {**by_persona, persona.id: value}.items() if kept is not None}

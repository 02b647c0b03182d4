"""Commands about what a persona has learned. A manager acts for the server, and a member for themselves."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any

from bot.controls.commands import Answer, Caller, Option, RefusalError, command
from bot.controls.personas import Who
from bot.llm import Tag
from bot.personas import Casts, Persona
from bot.personas.schema import Trait
from bot.prompts import how_often
from bot.traits import ALL_MEMBERS, Asker, Change, Learned, Ledger, TraitError
from bot.traits.changes import in_force, key_of
from bot.traits.telling import tell, undo_button, whom
from bot.traits.vetting import MAX_DESCRIPTION, MAX_NAME, Screen, vetted

JustMe = Annotated[bool, Option("For a manager: act for yourself alone, not for the server")]

HISTORY_LINES = 50


@dataclass
class TraitCommands:
    casts: Casts
    ledger: Ledger
    screen: Screen | None  # None where the utility model is too weak to judge a trait

    @command("trait set", needs="consent")
    async def set(
        self,
        caller: Caller,
        persona: Who,
        name: Annotated[str, Option("A short name, such as rhyme", suggest="all_names", most=MAX_NAME)],
        description: Annotated[str, Option("What it does, such as: Speaks in couplets.", most=MAX_DESCRIPTION)],
        strength: Annotated[float, Option("From 0 (never) to 1 (always)", least=0, most=1)] = 0.7,
        just_me: JustMe = False,
    ) -> Answer:
        """Give a persona a trait, or change one: for you, or as a manager for the server."""
        asker = Asker(caller.author, caller.room, just_me)
        if not (self.screen or asker.is_manager):
            raise RefusalError("The model in use is too small to check a trait, so only a manager may set one.")
        trait = Learned(name=name, description=description, strength=strength, masks=asker.member == ALL_MEMBERS)
        tag = Tag(server=caller.room.server, member=caller.author.id, persona=persona.id, purpose="trait screen")
        with _refusing():
            self.ledger.check_open_to(asker)  # before a model call is paid for
            change = await self.ledger.set(asker, persona, await vetted(trait, self.screen, tag))
        if not change:
            return Answer(f"{persona.name} has that trait already.")
        note = ""
        if any(key_of(core.name) == trait.key for core in persona.traits):
            note = " It masks the core trait." if trait.masks else " It stands beside the core trait, and prevails."
        return _done(caller, persona, change, note)

    @command("trait list")
    async def list_all(self, caller: Caller, persona: Who) -> Answer:
        """Show a persona's core traits, and what it has learned for the server and for you."""
        character = await self.ledger.character(Asker(caller.author, caller.room), persona)
        sections = {
            "Core": [_line(one) + (" (masked)" if character.is_masked(one.name) else "") for one in persona.traits],
            f"Learned {whom(ALL_MEMBERS, caller.room)}": [_line(one) for one in character.shared.values()],
            "Learned for you alone": [_line(one) for one in character.own.values()],
        }
        lines = [line for title, traits in sections.items() if traits for line in (f"{title}:", *traits)]
        lines.insert(0, f"**{persona.name}**" if lines else f"{persona.name} has no traits yet.")
        if not self.ledger.members_may(caller.room.server):
            lines.append("Members' own traits are switched off on this server.")
        return Answer("\n".join(lines))

    @command("trait remove")
    async def remove(
        self,
        caller: Caller,
        persona: Who,
        name: Annotated[str, Option("Which trait", suggest="learned_names", most=MAX_NAME)],
        just_me: JustMe = False,
    ) -> Answer:
        """Remove a learned trait."""
        asker = Asker(caller.author, caller.room, just_me)
        if change := await self.ledger.remove(asker, persona, name):
            return _done(caller, persona, change)
        character = await self.ledger.character(asker, persona)
        if key_of(name) in character.own:
            raise RefusalError("That trait is yours alone. Remove it with `just_me`.")
        if key_of(name) in character.shared:
            raise RefusalError("That trait is for everyone here. To be spared it, /trait set it with strength 0.")
        if character.is_core(name):
            raise RefusalError("That is a core trait. A manager can turn it off: /trait set it with strength 0.")
        raise RefusalError(f"{persona.name} has no such trait. See /trait list.")

    @command("trait history")
    async def history(self, caller: Caller, persona: Who) -> Answer:
        """List the latest changes to a persona's traits: the server's, and your own."""
        changes = await self.ledger.history(Asker(caller.author, caller.room), persona)
        standing = {change.id for change in in_force(changes)}
        lines = [
            f"`{one.id}` {datetime.fromtimestamp(one.at, UTC):%Y-%m-%d %H:%M} UTC, {one.by} {tell(one, caller.room)}"
            + ("" if one.id in standing else " (undone)")
            + (f": {one.trait.description}" if one.trait.description else "")
            for one in changes[:HISTORY_LINES]
        ]
        return Answer("\n".join(lines) or f"Nothing has changed {persona.name}'s traits.")

    @command("trait undo")
    async def undo(
        self,
        caller: Caller,
        persona: Annotated[Persona | None, Option("Which persona; by default, any")] = None,
        change: Annotated[int | None, Option("Its number in /trait history; by default, the latest", least=1)] = None,
        just_me: JustMe = False,
    ) -> Answer:
        """Take back a change to a trait."""
        with _refusing():
            undone = await self.ledger.undo(Asker(caller.author, caller.room, just_me), persona, change)
        names = {one.id: one.name for one in self.casts.of(caller.room.server)}
        name = names.get(undone.persona, undone.persona)
        return Answer(f"Undone: change {undone.id} to {name}, which {tell(undone, caller.room)}.")

    @command("trait reset")
    async def reset(self, caller: Caller, persona: Who, just_me: JustMe = False) -> Answer:
        """Drop all that a persona has learned: for you, or as a manager for the server."""
        asker = Asker(caller.author, caller.room, just_me)
        if change := await self.ledger.reset(asker, persona):
            return _done(caller, persona, change)
        return Answer(f"{persona.name} has learned nothing {whom(asker.member, caller.room)}.")

    @command("trait members", rank="manager")
    async def members(
        self, caller: Caller, allowed: Annotated[bool, Option("Whether members may have traits of their own")]
    ) -> Answer:
        """Switch members' own traits on or off on this server."""
        await self.ledger.let_members(caller.room.server, allowed=allowed)
        if allowed:
            return Answer("Members' own traits are on.")
        return Answer("Members' own traits are off. Those they have are kept, but do not apply.")

    async def learned_names(self, caller: Caller, values: Mapping[str, Any]) -> list[str]:
        if not (persona := self._typed_persona(caller, values)):
            return []
        character = await self.ledger.character(Asker(caller.author, caller.room), persona)
        return [trait.name for trait in ((character.shared if caller.is_manager else {}) | character.own).values()]

    async def all_names(self, caller: Caller, values: Mapping[str, Any]) -> list[str]:
        if not (persona := self._typed_persona(caller, values)):
            return []
        character = await self.ledger.character(Asker(caller.author, caller.room), persona)
        learned = (character.shared | character.own).values()
        return list(dict.fromkeys([*(one.name for one in learned), *(one.name for one in persona.traits)]))

    def _typed_persona(self, caller: Caller, values: Mapping[str, Any]) -> Persona | None:
        name = str(values.get("persona") or "")
        return next((persona for persona in self.casts.of(caller.room.server) if persona.is_called(name)), None)


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except TraitError as error:
        raise RefusalError(str(error)) from None


def _done(caller: Caller, persona: Persona, change: Change, note: str = "") -> Answer:
    return Answer(f"{persona.name}: {tell(change, caller.room)}.{note}", buttons=(undo_button(change),))


def _line(trait: Trait | Learned) -> str:
    return (
        f"- **{trait.name}** ({how_often(trait.strength)}, {trait.strength:g}): {' '.join(trait.description.split())}"
    )

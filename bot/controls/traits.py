"""Commands about what a persona has learned. A manager acts for the server, and a member for themselves."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from bot.controls.commands import Caller, Option, command
from bot.controls.personas import Who
from bot.controls.results import Done, RefusalError, Result
from bot.llm import Tag
from bot.personas import Casts, Persona
from bot.personas.schema import Trait
from bot.prompts import how_often
from bot.traits import ALL_MEMBERS, Asker, Change, Learned, Ledger, Offers, TraitError
from bot.traits.changes import in_force, key_of
from bot.traits.discretion import as_seen_in
from bot.traits.telling import ChangeSummary, is_for_everyone, summarise, undo_button
from bot.traits.vetting import MAX_DESCRIPTION, MAX_NAME, Screen, vetted
from bot.venue import Venue

JustMe = Annotated[bool, Option("For a manager: act for yourself alone, not for the server")]
CoreTrait = Literal["masked", "outranked"] | None  # what a change did to the core trait of the same name

HISTORY_LINES = 50


@dataclass(frozen=True, slots=True)
class TraitSummary:
    name: str
    description: str
    strength: float
    often: str
    is_masked: bool


@dataclass(frozen=True, kw_only=True)
class TraitList(Result):
    code: str = "traits.list"
    persona: str
    core: tuple[TraitSummary, ...]
    shared: tuple[TraitSummary, ...]
    own: tuple[TraitSummary, ...]
    is_dm: bool
    members_may: bool


@dataclass(frozen=True, kw_only=True)
class TraitChanged(Result):
    code: str = "traits.changed"
    persona: str
    change: ChangeSummary
    core: CoreTrait


@dataclass(frozen=True, kw_only=True)
class TraitUndone(Result):
    code: str = "traits.undone"
    persona: str
    change: ChangeSummary


@dataclass(frozen=True, kw_only=True)
class TraitHistory(Result):
    code: str = "traits.history"
    persona: str
    changes: tuple[ChangeSummary, ...]
    undone: tuple[int, ...]  # their numbers


@dataclass
class TraitCommands:
    casts: Casts
    ledger: Ledger
    screen: Screen
    venue: Venue
    offers: Offers | None = None
    trusts_managers: bool = False  # where the screen is too crude to overrule one

    @command("trait set", needs="consent")
    async def set(
        self,
        caller: Caller,
        persona: Who,
        name: Annotated[str, Option("A short name, such as rhyme", suggest="all_names", most=MAX_NAME)],
        description: Annotated[str, Option("What it does, such as: Speaks in couplets.", most=MAX_DESCRIPTION)],
        strength: Annotated[float, Option("How often it shows, from 0 (never) to 1 (always)", least=0, most=1)] = 0.7,
        just_me: JustMe = False,
    ) -> TraitChanged | Done:
        """Give a persona a trait, or change one: for you, or as a manager for the server."""
        asker = Asker(caller.author, caller.room, just_me)
        screen = None if self.trusts_managers and asker.is_manager else self.screen
        trait = Learned(name=name, description=description, strength=strength, masks=asker.member == ALL_MEMBERS)
        tag = Tag(server=caller.room.server, member=caller.author.id, persona=persona.id, purpose="trait screen")
        with _refusing():
            self.ledger.check_open_to(asker)  # before a model call is paid for
            change = await self.ledger.set(asker, persona, await vetted(trait, screen, tag))
        if not change:
            return Done("traits.has_it_already", {"persona": persona.name})
        if any(key_of(core.name) == trait.key for core in persona.traits):
            return _changed(caller, persona, change, "masked" if trait.masks else "outranked")
        return _changed(caller, persona, change)

    @command("trait accept", needs="consent")
    async def accept(
        self,
        caller: Caller,
        message: Annotated[str | None, Option("The id of your message; by default, the latest", most=100)] = None,
    ) -> TraitChanged | Done:
        """Accept a change that a persona offered you in this channel."""
        if not self.offers:
            raise RefusalError.because("traits.offer_lapsed" if message else "traits.no_offer")
        with _refusing():
            persona, change = await self.offers.accept(caller.author, caller.room, message)
        return _changed(caller, persona, change) if change else Done("traits.has_it_already", {"persona": persona.name})

    @command("trait list")
    async def list_all(self, caller: Caller, persona: Who) -> TraitList:
        """Show a persona's core traits, and what it has learned for the server and for you."""
        character = await self.ledger.character(Asker(caller.author, caller.room), persona)
        return TraitList(
            persona=persona.name,
            core=tuple(_shown(one, is_masked=character.is_masked(one.name)) for one in persona.traits),
            shared=tuple(map(_shown, character.shared.values())),
            own=tuple(map(_shown, character.own.values())),
            is_dm=caller.room.is_dm,
            members_may=self.ledger.members_may(caller.room.server),
        )

    @command("trait remove")
    async def remove(
        self,
        caller: Caller,
        persona: Who,
        name: Annotated[str, Option("Which trait", suggest="learned_names", most=MAX_NAME)],
        just_me: JustMe = False,
    ) -> TraitChanged:
        """Remove a learned trait."""
        asker = Asker(caller.author, caller.room, just_me)
        if change := await self.ledger.remove(asker, persona, name):
            return _changed(caller, persona, change)
        character = await self.ledger.character(asker, persona)
        if key_of(name) in character.own:
            raise RefusalError.because("traits.is_yours_alone")
        if key_of(name) in character.shared:
            raise RefusalError.because("traits.is_everyones")
        if character.is_core(name):
            raise RefusalError.because("traits.is_core")
        raise RefusalError.because("traits.no_such_trait", persona=persona.name)

    @command("trait history")
    async def history(self, caller: Caller, persona: Who) -> TraitHistory:
        """List the latest changes to a persona's traits: the server's, and your own."""
        changes = await self.ledger.history(Asker(caller.author, caller.room), persona)
        standing = {change.id for change in in_force(changes)}
        latest = as_seen_in(caller.room, changes, self.venue.room)[:HISTORY_LINES]
        return TraitHistory(
            persona=persona.name,
            changes=tuple(summarise(one, caller.room) for one in latest),
            undone=tuple(one.id for one in latest if one.id not in standing),
        )

    @command("trait undo")
    async def undo(
        self,
        caller: Caller,
        persona: Annotated[Persona | None, Option("Which persona; by default, any")] = None,
        change: Annotated[int | None, Option("Its number in /trait history; by default, the latest", least=1)] = None,
        just_me: JustMe = False,
    ) -> TraitUndone:
        """Take back a change to a trait."""
        asker = Asker(caller.author, caller.room, just_me)
        with _refusing():
            undone = await self.ledger.undo(asker, persona, change)
        changes = [one for one in await self.ledger.history(asker, persona) if one.persona == undone.persona]
        seen = next(one for one in as_seen_in(caller.room, changes, self.venue.room) if one.id == undone.id)
        names = {one.id: one.name for one in self.casts.of(caller.room.server)}
        return TraitUndone(persona=names.get(undone.persona, undone.persona), change=summarise(seen, caller.room))

    @command("trait reset")
    async def reset(self, caller: Caller, persona: Who, just_me: JustMe = False) -> TraitChanged | Done:
        """Drop all that a persona has learned: for you, or as a manager for the server."""
        asker = Asker(caller.author, caller.room, just_me)
        if change := await self.ledger.reset(asker, persona):
            return _changed(caller, persona, change)
        return Done(
            "traits.nothing_learned",
            {"persona": persona.name, "is_for_everyone": is_for_everyone(asker.member, caller.room)},
        )

    @command("trait members", rank="manager")
    async def members(
        self, caller: Caller, allowed: Annotated[bool, Option("Whether members may have traits of their own")]
    ) -> Done:
        """Say whether members may change how a persona behaves towards them."""
        await self.ledger.let_members(caller.room.server, allowed=allowed)
        return Done("traits.members_on" if allowed else "traits.members_off")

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
        raise RefusalError.because(error.code, **error.data) from None


def _changed(caller: Caller, persona: Persona, change: Change, core: CoreTrait = None) -> TraitChanged:
    summary = summarise(change, caller.room)
    return TraitChanged(persona=persona.name, change=summary, core=core, buttons=(undo_button(change),))


def _shown(trait: Trait | Learned, *, is_masked: bool = False) -> TraitSummary:
    description = " ".join(trait.description.split())
    return TraitSummary(trait.name, description, trait.strength, how_often(trait.strength), is_masked)

"""The only writer of traits. Every change is a row that is added and never altered, an undo or a reset too."""

import asyncio
import sys
from dataclasses import replace

import structlog

from bot.clock import Clock
from bot.personas import Persona
from bot.store import WHOLE_SERVER, Choices, Records
from bot.traits import rows
from bot.traits.changes import (
    ALL_MEMBERS,
    Asker,
    Change,
    Character,
    Learned,
    TraitError,
    in_force,
    key_of,
    traits_after,
)
from bot.turns import Reading

log = structlog.get_logger()

MAX_TRAITS = 10  # for each persona: this many for the server, and as many for each member


class Ledger:
    """A change that cannot be made raises TraitError."""

    def __init__(self, records: Records, choices: Choices, clock: Clock) -> None:
        self._records = records
        self._choices = choices
        self._clock = clock
        self._writing = asyncio.Lock()

    def members_may(self, server: str) -> bool:
        return self._choices.own(server).member_traits is not False

    def is_open_to(self, asker: Asker) -> bool:
        return asker.member == ALL_MEMBERS or self.members_may(asker.room.server)

    def check_open_to(self, asker: Asker) -> None:
        if not self.is_open_to(asker):
            raise TraitError.because("traits.members_are_off")

    async def let_members(self, server: str, *, allowed: bool) -> None:
        await self._choices.change(server, WHOLE_SERVER, lambda _: {"member_traits": allowed})

    async def character(self, asker: Asker, persona: Persona, reading: Reading | None = None) -> Character:
        """There is no cache, which erasing would leave stale. For a prompt, pass what its turn has read."""
        changes = await rows.read(self._records, asker.room.server, asker.author.id, persona.id, reading)
        own = traits_after(changes, asker.author.id) if self.members_may(asker.room.server) else {}
        return Character(persona, traits_after(changes, ALL_MEMBERS), own)

    async def history(self, asker: Asker, persona: Persona | None) -> list[Change]:
        """The server's changes and the asker's own, newest first."""
        return await rows.read(self._records, asker.room.server, asker.author.id, persona.id if persona else None)

    async def set(self, asker: Asker, persona: Persona, trait: Learned) -> Change | None:
        """Keep a vetted trait. None if it is so already."""
        self.check_open_to(asker)
        async with self._writing:
            changes = await self.history(asker, persona)
            old = traits_after(changes, asker.member).get(trait.key)
            if old and replace(old, name=trait.name, request=trait.request) == trait:
                return None
            return await self._add(asker, replace(self._blank(asker, persona.id), trait=trait), changes)

    async def remove(self, asker: Asker, persona: Persona, name: str) -> Change | None:
        """None if the asker has no such trait to remove."""
        async with self._writing:
            changes = await self.history(asker, persona)
            if not (trait := traits_after(changes, asker.member).get(key_of(name))):
                return None
            change = replace(self._blank(asker, persona.id), action="remove", trait=Learned(name=trait.name))
            return await self._add(asker, change, changes)

    async def grant(self, asker: Asker, character: Character, trait: Learned) -> Change | None:
        """Make a vetted change that came of conversation. To stop a habit that was only learned is to remove it."""
        asker = character.asking(asker, trait)
        is_shared = asker.member == ALL_MEMBERS
        old = (character.shared if is_shared else character.own).get(trait.key)
        has_another_beneath = character.is_core(trait.name) or (not is_shared and trait.key in character.shared)
        if old and old.strength and not trait.strength and not has_another_beneath:
            return await self.remove(asker, character.persona, trait.name)
        return await self.set(asker, character.persona, replace(trait, masks=bool(old and old.masks)))

    async def reset(self, asker: Asker, persona: Persona) -> Change | None:
        """None if there is nothing to drop."""
        async with self._writing:
            changes = await self.history(asker, persona)
            if not traits_after(changes, asker.member):
                return None
            return await self._add(asker, replace(self._blank(asker, persona.id), action="reset"), changes)

    async def undo(self, asker: Asker, persona: Persona | None, number: int | None) -> Change:
        """Take back this change, or else the latest of those for whom the asker acts, and return it."""
        async with self._writing:
            changes = await self.history(asker, persona)
            standing = in_force(changes)
            if number is None:
                target = next((one for one in standing if one.member == asker.member and not one.undoes), None)
            else:
                target = next((one for one in changes if one.id == number), None)
            if not target:
                raise TraitError.because("traits.no_such_change" if number else "traits.nothing_to_undo")
            if target.member == ALL_MEMBERS and not asker.is_manager:
                raise TraitError.because("traits.undo_needs_manager")
            if target not in standing:
                raise TraitError.because("traits.undone_already")
            change = replace(self._blank(asker, target.persona), action="undo", member=target.member, undoes=target.id)
            await self._add(asker, change, [one for one in changes if one.persona == target.persona])
            return target

    def _blank(self, asker: Asker, persona: str) -> Change:
        return Change(action="set", persona=persona, member=asker.member, by=asker.author.name, at=self._clock.now())

    async def _add(self, asker: Asker, change: Change, earlier: list[Change]) -> Change:
        after = traits_after([replace(change, id=sys.maxsize), *earlier], change.member)
        if len(after) > max(MAX_TRAITS, len(traits_after(earlier, change.member))):  # an undo can add one too
            raise TraitError.because("traits.too_many", most=MAX_TRAITS)
        kept = await rows.append(self._records, change, asker)
        log.info("trait.changed", action=kept.action, change=kept.id, persona=kept.persona, member=kept.member)
        return kept

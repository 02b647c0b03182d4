"""Commands by which a server's managers make personas of their own."""

import asyncio
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import ValidationError

from bot.clock import Clock
from bot.controls.commands import Answer, Caller, Option, RefusalError, command
from bot.controls.personas import Who
from bot.events import TERMINAL, Attachment
from bot.personas import Casts, Persona
from bot.personas.cards import MAX_CARD_BYTES, CardError, read_card, write_card
from bot.personas.pictures import inline, read_picture
from bot.personas.server_personas import OPERATORS_FIELDS
from bot.traits.vetting import Screen
from bot.venue import Button, File, Venue

MAX_PERSONAS = 20
MAX_SIZE = 400_000  # characters of one persona, lorebook and all
FORM_LIMIT = 4000  # of one field

Name = Annotated[str, Option("What it answers to. Avoid everyday words", most=80, in_form=True)]
Aliases = Annotated[str | None, Option("Other names, with commas between", most=200, in_form=True)]
Description = Annotated[str | None, Option('Read after "You are NAME."', most=FORM_LIMIT, in_form=True)]
Interests = Annotated[str | None, Option("Topics that it joins in on, with commas between", most=300, in_form=True)]
Greeting = Annotated[str | None, Option("How it opens a new scene", most=FORM_LIMIT, in_form=True)]


@dataclass
class PersonaEditingCommands:
    casts: Casts
    venue: Venue
    clock: Clock
    screen: Screen | None  # None where the utility model is too weak to judge

    @command("persona create", rank="manager")
    async def create(
        self,
        caller: Caller,
        name: Name,
        description: Description = None,
        traits: Annotated[str | None, Option("One a line, as  name: what it does", most=1500, in_form=True)] = None,
        interests: Interests = None,
        greeting: Greeting = None,
    ) -> Answer:
        """Make a persona for this server, with its core traits."""
        fields = {
            "name": name,
            "description": description or "",
            "interests": _listed(interests),
            "traits": _traits(traits),
        }
        persona = await self._keep(caller, fields | {"greetings": [greeting] if greeting else []})
        return Answer(f"{persona.name} has joined the cast. Give it a picture with /persona face.")

    @command("persona edit", rank="manager", prefill="as_it_is")
    async def edit(
        self,
        caller: Caller,
        persona: Who,
        name: Annotated[str | None, Option("What it answers to", most=80, in_form=True)] = None,
        aliases: Aliases = None,
        description: Description = None,
        interests: Interests = None,
        greeting: Greeting = None,
    ) -> Answer:
        """Change one of this server's own personas. Its traits and memories stay."""
        old = self._own(caller, persona)
        changes = {
            "name": name or None,
            "description": description,
            "aliases": None if aliases is None else _listed(aliases),
            "interests": None if interests is None else _listed(interests),
            "greetings": None if greeting is None else [*filter(None, [greeting]), *old.greetings[1:]],
        }
        fields = old.model_dump(exclude={"avatar"}) | {
            key: value for key, value in changes.items() if value is not None
        }
        return Answer(f"{(await self._keep(caller, fields, old.avatar)).name} is changed.")

    @command("persona face", rank="manager")
    async def face(self, caller: Caller, persona: Who, picture: Annotated[Attachment, Option("An image")]) -> Answer:
        """Give one of this server's own personas a picture."""
        old = self._own(caller, persona)
        await self._keep(caller, old.model_dump(exclude={"avatar"}), await _avatar(await self._download(picture)))
        return Answer(f"{old.name} has a new face.")

    @command("persona delete", rank="manager")
    async def delete(
        self, caller: Caller, persona: Who, sure: Annotated[bool, Option("Do not ask again")] = False
    ) -> Answer:
        """Delete one of this server's own personas, with all that it remembers."""
        self._own(caller, persona)
        if not sure:
            warning = f"This deletes {persona.name} and its memories for good. /persona export keeps a card of it."
            return Answer(warning, buttons=(Button("Delete it", f"persona delete persona={persona.id} sure=yes"),))
        await self.casts.server_personas.delete(caller.room.server, persona.id)
        return Answer(f"{persona.name} is gone.")

    @command("persona import", rank="manager")
    async def import_card(
        self,
        caller: Caller,
        file: Annotated[Attachment, Option("A character card (PNG, JSON or CHARX), or a world-info file")],
        into: Annotated[
            Persona | None, Option("The persona that a card replaces, or that a lorebook is added to")
        ] = None,
    ) -> Answer:
        """Bring a character card into this server."""
        old = into and self._own(caller, into)
        try:
            card = await asyncio.to_thread(read_card, await self._download(file), file.name)
        except CardError as error:
            raise RefusalError(str(error)) from None
        notes = list(card.notes)
        if card.persona:
            avatar = await _avatar(card.picture) if card.picture else old.avatar if old else None
            if left_out := sorted(OPERATORS_FIELDS & card.persona.model_dump(exclude_defaults=True).keys()):
                notes.append(f"Left out, as only the operator may set them: {', '.join(left_out)}.")
            if card.persona.avatar and not card.picture:
                notes.append("Its picture is only a link, so upload it with /persona face.")
            fields = card.persona.model_dump(exclude={"avatar"}) | {"id": old.id if old else ""}
            new = await self._keep(caller, fields, avatar)
        elif old:
            lorebook = [*old.lorebook, *(entry for entry in card.lorebook if entry not in old.lorebook)]
            new = await self._keep(caller, old.model_dump(exclude={"avatar"}) | {"lorebook": lorebook}, old.avatar)
        else:
            raise RefusalError("That is a lorebook and not a character, so say which persona it goes `into`.")
        return Answer(" ".join([f"{new.name} is in the cast. Lorebook entries: {len(new.lorebook)}.", *notes]))

    @command("persona export", rank="manager")
    async def export(self, caller: Caller, persona: Who) -> Answer:
        """Download one of this server's own personas as a character card."""
        own = self._own(caller, persona)
        card = await asyncio.to_thread(write_card, own, read_picture(own.avatar) if own.avatar else None)
        return Answer(f"{own.name}'s card.", files=(File(f"{re.sub(r'[^0-9A-Za-z]+', '-', own.name)}.png", card),))

    async def as_it_is(self, caller: Caller, values: Mapping[str, Any]) -> dict[str, str]:
        old = self._own(caller, values["persona"])
        return {
            "name": old.name,
            "aliases": ", ".join(old.aliases),
            "description": old.description,
            "interests": ", ".join(old.interests),
            "greeting": next(iter(old.greetings), ""),
        }

    def _own(self, caller: Caller, persona: Persona) -> Persona:
        """As it is stored, without the nickname that it may have here."""
        if own := self.casts.server_personas.by_server.get(caller.room.server, {}).get(persona.id):
            return own
        raise RefusalError(f"{persona.name} is the operator's, in a YAML file. /persona disable keeps it out of here.")

    async def _download(self, file: Attachment) -> bytes:
        if file.size > MAX_CARD_BYTES:
            raise RefusalError(f"That file is larger than {MAX_CARD_BYTES // 1_000_000} MB.")
        return await self.venue.read(file)

    async def _keep(self, caller: Caller, fields: Mapping[str, Any], avatar: str | None = None) -> Persona:
        server = caller.room.server
        if caller.room.is_dm and server != TERMINAL:
            raise RefusalError("Personas are made on a server, and belong to it.")
        try:
            persona = Persona.model_validate({**fields, "id": fields.get("id") or f"own-{secrets.token_hex(4)}"})
        except ValidationError as error:
            problem = error.errors()[0]
            where, what = " ".join(map(str, problem["loc"][:1])), problem["msg"].removeprefix("Value error, ")
            raise RefusalError(f"Nothing was changed. {where.capitalize()}: {what}.") from None
        own = self.casts.server_personas.by_server.get(server, {})
        if persona.id not in own and len(own) >= MAX_PERSONAS:
            raise RefusalError(f"A server may have {MAX_PERSONAS} personas of its own. Delete one first.")
        if len(persona.model_dump_json()) > MAX_SIZE:
            raise RefusalError(f"A persona may hold {MAX_SIZE:,} characters in all, its lorebook included.")
        for other in self.casts.of(server):
            if other.id != persona.id and (taken := next(filter(other.is_called, persona.names), None)):
                raise RefusalError(f"{other.name} already answers to {taken}, so nothing was changed.")
        await self.casts.server_personas.keep(server, persona.model_copy(update={"avatar": avatar}), self.clock.now())
        return persona


async def _avatar(picture: bytes) -> str:
    try:
        return await asyncio.to_thread(inline, picture)
    except ValueError as error:
        raise RefusalError(str(error)) from None


def _listed(text: str | None) -> list[str]:
    return [part.strip() for part in re.split("[,、\n]", text or "") if part.strip()]


def _traits(text: str | None) -> list[dict[str, str]]:
    lines = (line.strip(" -•").partition(":") for line in (text or "").splitlines())
    return [{"name": name[:80], "description": what.strip() or name} for name, _, what in lines if name]

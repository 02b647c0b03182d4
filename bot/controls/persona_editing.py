"""Commands by which a server's managers make personas of their own."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Any

from bot.clock import Clock
from bot.controls.arguments import FORM_LIMIT
from bot.controls.commands import Caller, Option, command
from bot.controls.lorebooks import BookKept, LorebookCommands
from bot.controls.persona_fields import check_unchanged, read_fields, revised
from bot.controls.persona_saving import MAX_SIZE, PersonaSaver, check_place
from bot.controls.personas import Who
from bot.controls.results import Done, Question, RefusalError, Result
from bot.controls.reviewing import review_persona
from bot.controls.uploads import card_in, download
from bot.events import Attachment
from bot.personas import Casts, Persona
from bot.personas.cards import write_card
from bot.personas.pictures import inline, read_picture
from bot.personas.server_personas import OPERATORS_FIELDS
from bot.personas.templates import UnknownTemplateError, read_template, template_names
from bot.traits.vetting import Screen
from bot.venue import Button, File, Venue
from bot.wording import say

Name = Annotated[str, Option("Its name, which it answers to. Avoid everyday words", most=80, in_form=True)]
Aliases = Annotated[str | None, Option("Other names, with commas between", most=200, in_form=True)]
Description = Annotated[str | None, Option('Read after "You are NAME."', most=FORM_LIMIT, in_form=True)]
Interests = Annotated[str | None, Option("Topics that it joins in on, with commas between", most=300, in_form=True)]
Greeting = Annotated[str | None, Option("How it opens a new scene", most=FORM_LIMIT, in_form=True)]
Fields = Annotated[
    str | None, Option('More of its fields, as JSON: {"mood.warmth": 0.9}', most=2 * MAX_SIZE, for_programs=True)
]
Seen = Annotated[
    str | None,
    Option(
        "Those fields as you read them. One that has changed since is refused", most=2 * MAX_SIZE, for_programs=True
    ),
]
Picture = Annotated[Attachment | None, Option("Its face", for_programs=True)]
CheckOnly = Annotated[bool, Option("Make every check, but keep nothing", for_programs=True)]


@dataclass(frozen=True, kw_only=True)
class Checked(Result):
    code: str = "editing.checked"
    draft: Persona


@dataclass(frozen=True, kw_only=True)
class Imported(Result):
    code: str = "editing.imported"
    persona: str
    lore_entries: int
    notes: tuple[str, ...]  # from the card's reader
    left_out: tuple[str, ...]  # fields that only the operator may set
    needs_face: bool
    warnings: tuple[str, ...] = ()  # what will be cut, or can never be cued


@dataclass
class PersonaEditingCommands:
    casts: Casts
    venue: Venue
    clock: Clock
    screen: Screen | None  # None where the utility model is too weak to judge
    lorebooks: LorebookCommands | None = None

    def __post_init__(self) -> None:
        self._saver = PersonaSaver(self.casts, self.clock, self.screen)

    @command("persona create", rank="manager")
    async def create(
        self,
        caller: Caller,
        name: Name,
        description: Description = None,
        traits: Annotated[str | None, Option("One a line, as  name: what it does", most=1500, in_form=True)] = None,
        interests: Interests = None,
        greeting: Greeting = None,
        fields: Fields = None,
        picture: Picture = None,
        check_only: CheckOnly = False,
    ) -> Done | Checked:
        """Make a persona for this server, with its core traits."""
        typed = {
            "name": name,
            "description": description or "",
            "interests": _listed(interests),
            "traits": _traits(traits),
            "greetings": [greeting] if greeting else [],
        }
        avatar = await self._face(picture) if picture else None
        return await self._keep(caller, "editing.created", revised(typed, read_fields(fields)), avatar, check_only)

    @command("persona add", rank="manager")
    async def add(
        self,
        caller: Caller,
        template: Annotated[str, Option("A ready-made persona, such as helper", suggest="templates", most=80)],
    ) -> Done:
        """Add a ready-made persona to this server."""
        check_place(caller)
        try:
            members = await asyncio.to_thread(read_template, template)
        except UnknownTemplateError as error:
            raise RefusalError.because("editing.no_template", **error.data) from None
        personas = [
            persona.model_copy(update={"avatar": await _avatar(picture) if picture else None})
            for persona, picture in members
        ]
        await self._saver.add_ready_made(caller.room.server, personas)
        return Done("editing.added", {"personas": [persona.name for persona in personas]})

    @command("persona edit", rank="manager", prefill="as_it_is")
    async def edit(
        self,
        caller: Caller,
        persona: Who,
        name: Annotated[str | None, Option("Its name", most=80, in_form=True)] = None,
        aliases: Aliases = None,
        description: Description = None,
        interests: Interests = None,
        greeting: Greeting = None,
        fields: Fields = None,
        seen: Seen = None,
        picture: Picture = None,
        check_only: CheckOnly = False,
    ) -> Done | Checked:
        """Change one of this server's own personas. Its traits and memories stay."""
        avatar = await self._face(picture) if picture else None
        old = self._saver.own(caller, persona)  # after the wait, in which somebody else may have saved
        changes = {
            "name": name or None,
            "description": description,
            "aliases": None if aliases is None else _listed(aliases),
            "interests": None if interests is None else _listed(interests),
            "greetings": None if greeting is None else [*filter(None, [greeting]), *old.greetings[1:]],
        }
        changes = {key: to for key, to in changes.items() if to is not None} | read_fields(fields)
        check_unchanged(old, read_fields(seen, "seen"), changes)
        new = revised(old.model_dump(exclude={"avatar"}), changes)
        return await self._keep(caller, "editing.edited", new, avatar or old.avatar, check_only)

    @command("persona face", rank="manager")
    async def face(self, caller: Caller, persona: Who, picture: Annotated[Attachment, Option("An image")]) -> Done:
        """Give one of this server's own personas a picture."""
        self._saver.own(caller, persona)
        avatar = await self._face(picture)
        await self._saver.change(caller, old := self._saver.own(caller, persona), avatar=avatar)
        return Done("editing.face_set", {"persona": old.name})

    @command("persona delete", rank="manager")
    async def delete(
        self,
        caller: Caller,
        persona: Who,
        sure: Annotated[bool, Option("Go ahead without being asked to confirm")] = False,
    ) -> Done | Question:
        """Delete one of this server's own personas, with all that it remembers."""
        self._saver.own(caller, persona)
        if not sure:
            button = Button(say("editing.delete_button"), f"persona delete persona={persona.id} sure=yes")
            return Question("editing.confirm_delete", {"persona": persona.name}, buttons=(button,))
        await self.casts.server_personas.delete(caller.room.server, persona.id)
        return Done("editing.deleted", {"persona": persona.name})

    @command("persona import", rank="manager")
    async def import_card(
        self,
        caller: Caller,
        file: Annotated[Attachment, Option("A character card (PNG, JSON, YAML or CHARX), or a lorebook")],
        into: Annotated[
            Persona | None, Option("The persona that a card replaces, or that a lorebook is added to")
        ] = None,
        name: Annotated[str | None, Option("What to call the character, in place of the card's name", most=80)] = None,
    ) -> Imported | BookKept:
        """Bring a character card into this server."""
        old = into and self._saver.own(caller, into)
        card = await card_in(file, self.venue, name)
        if not (card.persona or old) and self.lorebooks:
            return await self.lorebooks.share(caller, card, name or PurePath(file.name).stem, {})
        left_out: set[str] = set()
        if card.persona:
            avatar = await _avatar(card.picture) if card.picture else old.avatar if old else None
            left_out = OPERATORS_FIELDS & card.persona.model_dump(exclude_defaults=True).keys()
            fields = card.persona.model_dump(exclude={"avatar"}) | {"id": old.id if old else ""}
            new = await self._saver.save(caller, fields, avatar)
        elif old:
            lorebook = [*old.lorebook, *(entry for entry in card.lorebook if entry not in old.lorebook)]
            new = await self._saver.change(caller, old, lorebook=lorebook)
        else:
            raise RefusalError.because("editing.lorebook_needs_persona")
        return Imported(
            persona=new.name,
            lore_entries=len(new.lorebook),
            notes=tuple(card.notes),
            left_out=tuple(sorted(left_out)),
            needs_face=bool(card.persona and card.persona.avatar and not card.picture),
            warnings=await self._warnings(new),
        )

    @command("persona export", rank="manager")
    async def export(self, caller: Caller, persona: Who) -> Done:
        """Download one of this server's own personas as a character card."""
        own = self._saver.own(caller, persona)
        card = await asyncio.to_thread(write_card, own, read_picture(own.avatar) if own.avatar else None)
        file = File(f"{re.sub(r'[^0-9A-Za-z]+', '-', own.name)}.png", card)
        return Done("editing.exported", {"persona": own.name}, files=(file,))

    async def templates(self, caller: Caller, values: Mapping[str, Any]) -> list[str]:
        return template_names()

    async def as_it_is(self, caller: Caller, values: Mapping[str, Any]) -> dict[str, str]:
        old = self._saver.own(caller, values["persona"])
        return {
            "name": old.name,
            "aliases": ", ".join(old.aliases),
            "description": old.description,
            "interests": ", ".join(old.interests),
            "greeting": next(iter(old.greetings), ""),
        }

    async def _face(self, picture: Attachment) -> str:
        return await _avatar(await download(picture, self.venue))

    async def _keep(
        self, caller: Caller, code: str, fields: Mapping[str, Any], avatar: str | None, check_only: bool
    ) -> Done | Checked:
        if check_only:
            return Checked(draft=await self._saver.check(caller, fields))
        new = await self._saver.save(caller, fields, avatar)
        return Done(code, {"persona": new.name, "id": new.id, "warnings": await self._warnings(new)})

    async def _warnings(self, persona: Persona) -> tuple[str, ...]:
        if not self.lorebooks:
            return ()
        return tuple(await asyncio.to_thread(review_persona, persona, self.lorebooks.prompt_tokens()))


async def _avatar(picture: bytes) -> str:
    try:
        return await asyncio.to_thread(inline, picture)
    except ValueError as error:
        raise RefusalError.because("editing.bad_picture", why=str(error), option="picture") from None


def _listed(text: str | None) -> list[str]:
    return [part.strip() for part in re.split("[,、\n]", text or "") if part.strip()]


def _traits(text: str | None) -> list[dict[str, str]]:
    lines = (line.strip(" -•").partition(":") for line in (text or "").splitlines())
    return [{"name": name[:80], "description": what.strip() or name} for name, _, what in lines if name]

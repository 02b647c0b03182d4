"""What a server's own persona must pass before it is stored: its form, the limits, and the screen."""

import asyncio
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from cachetools import LRUCache
from pydantic import ValidationError

from bot.clock import Clock
from bot.controls.commands import Caller
from bot.controls.results import RefusalError
from bot.controls.screening import objections, wording_of
from bot.llm import Tag
from bot.personas import Casts, Persona
from bot.traits.vetting import Screen

MAX_PERSONAS = 20
MAX_DRAFTS = 50
MAX_SIZE = 400_000  # characters of one persona, lorebook and all


@dataclass
class PersonaSaver:
    casts: Casts
    clock: Clock
    screen: Screen | None

    def __post_init__(self) -> None:
        self._writing = asyncio.Lock()
        self._checked: LRUCache[tuple[str, str], frozenset[bytes]] = LRUCache(MAX_DRAFTS)  # by server and account

    def own(self, caller: Caller, persona: Persona) -> Persona:
        """As it is stored, without the nickname that it may have here. Refuses one of the operator's."""
        if own := self._stored(caller.room.server).get(persona.id):
            return own
        raise RefusalError.because("editing.operators", persona=persona.name)

    async def save(self, caller: Caller, fields: Mapping[str, Any], avatar: str | None = None) -> Persona:
        """In place of the persona with that id, or as a new one if the fields have none."""
        server = caller.room.server
        old = self._stored(server).get(fields.get("id", ""))
        persona = await self._passed(caller, fields)
        async with self._writing:
            if self._stored(server).get(persona.id) != old:
                raise RefusalError.because("editing.changed_meanwhile", persona=persona.name)
            self._check_fits(server, persona)  # others may have joined meanwhile
            with_face = persona.model_copy(update={"avatar": avatar})
            await self.casts.server_personas.keep(server, with_face, self.clock.now())
        return persona

    async def check(self, caller: Caller, fields: Mapping[str, Any]) -> Persona:
        """As `save`, but nothing is stored. Wording that passed the caller's last check is not screened again."""
        persona = await self._passed(caller, fields)
        self._checked[caller.room.server, caller.author.id] = wording_of(persona)
        return persona

    async def change(self, caller: Caller, old: Persona, **changes: Any) -> Persona:
        avatar = changes.pop("avatar", old.avatar)
        return await self.save(caller, old.model_dump(exclude={"avatar"}) | changes, avatar)

    async def add_ready_made(self, server: str, personas: Sequence[Persona]) -> None:
        """All or none. We wrote them, so they need no screening."""
        personas = [one.model_copy(update={"id": _new_id()}) for one in personas]
        for others, persona in enumerate(personas):
            self._check_fits(server, persona, joining_too=others)
        for persona in personas:
            await self.casts.server_personas.keep(server, persona, self.clock.now())

    async def _passed(self, caller: Caller, fields: Mapping[str, Any]) -> Persona:
        check_place(caller)
        try:
            persona = Persona.model_validate({**fields, "id": fields.get("id") or _new_id()})
        except ValidationError as error:
            raise _invalid(error) from None
        self._check_fits(caller.room.server, persona)  # before a model call is paid for
        if self.screen:
            await self._screen(caller, persona, self.screen)
        return persona

    async def _screen(self, caller: Caller, persona: Persona, screen: Screen) -> None:
        server = caller.room.server
        old = self._stored(server).get(persona.id)
        tag = Tag(server=server, member=caller.author.id, persona=old.id if old else "", purpose="persona screen")
        passed = self._checked.get((server, caller.author.id), frozenset())
        if fields := await objections(persona, old, screen, tag, passed):
            option = "name" if fields[0] == "names" else fields[0]
            raise RefusalError.because("editing.screened_out", fields=fields, option=option)

    def _stored(self, server: str) -> Mapping[str, Persona]:
        return self.casts.server_personas.by_server.get(server, {})

    def _check_fits(self, server: str, persona: Persona, *, joining_too: int = 0) -> None:
        own = self._stored(server)
        if persona.id not in own and len(own) + joining_too >= MAX_PERSONAS:
            raise RefusalError.because("editing.too_many", most=MAX_PERSONAS)
        if len(persona.model_dump_json()) > MAX_SIZE:
            raise RefusalError.because("editing.too_large", most=MAX_SIZE)
        for other in self.casts.of(server):
            if other.id != persona.id and (taken := next(filter(other.is_called, persona.names), None)):
                option = {persona.nickname: "nickname", persona.name: "name"}.get(taken, "aliases")
                raise RefusalError.because("editing.name_taken", persona=other.name, name=taken, option=option)


def check_place(caller: Caller) -> None:
    if caller.room.is_members_dm:
        raise RefusalError.because("editing.not_in_dms")


def _invalid(error: ValidationError) -> RefusalError:
    """A list is named as a whole, with the number of the item that is at fault."""
    problem = error.errors()[0]
    path = list(takewhile(lambda part: isinstance(part, str), problem["loc"]))
    where = " ".join(str(part + 1) if isinstance(part, int) else part.replace("_", " ") for part in problem["loc"])
    why = problem["msg"].removeprefix("Value error, ")
    return RefusalError.because("editing.invalid", field=where, why=why, option=".".join(map(str, path)))


def _new_id() -> str:
    return f"own-{secrets.token_hex(4)}"

"""The personas that a server's managers made, which belong to that server alone."""

import json
from collections.abc import Callable

import structlog
from pydantic import ValidationError

from bot.personas.schema import MODEL_FIELDS, Persona
from bot.store import Record, Records, tables

log = structlog.get_logger()

KIND = "persona"

# What stays the operator's to decide: these spend more, or reach their keys, services or files.
OPERATORS_FIELDS = {"tools", "deliberation", "decision_strategy", "adapters", "rules", *MODEL_FIELDS}


class ServerPersonas:
    def __init__(self, records: Records) -> None:
        self._records = records
        self.by_server: dict[str, dict[str, Persona]] = {}
        self.on_change: Callable[[], None] = lambda: None

    async def load(self) -> None:
        self.by_server = {}
        for record in reversed(await self._records.find(kind=KIND)):
            try:
                self.by_server.setdefault(record.server, {})[record.persona] = _persona_of(record)
            except ValidationError:  # one server's persona must not keep the bot from starting
                log.warning("persona.unreadable", server=record.server, persona=record.persona)
        self.on_change()

    async def keep(self, server: str, persona: Persona, now: float) -> None:
        """Add it, or replace the one with its id."""
        fields = persona.model_dump(mode="json", exclude_defaults=True, exclude=OPERATORS_FIELDS)
        text = json.dumps(fields).encode().hex()  # where nothing can look like a secret and be masked
        record = Record(kind=KIND, server=server, room="", persona=persona.id, account="", at=now, text=text)
        kept = _persona_of(record)  # first, so that one which cannot be read back replaces nothing
        old = await self._records.find(kind=KIND, server=server, persona=persona.id)
        await self._records.derive(record, replacing=[one.id for one in old])
        self.by_server.setdefault(server, {})[persona.id] = kept
        self.on_change()

    async def delete(self, server: str, persona_id: str) -> None:
        """With all that it remembered and learned."""
        record = tables.records.c
        await self._records.erase((record.server == server) & (record.persona == persona_id))
        for table in (tables.relationships, tables.minds):
            await self._records.database.write(table.delete().filter_by(server=server, persona=persona_id))
        self.by_server[server].pop(persona_id, None)
        self.on_change()


def _persona_of(record: Record) -> Persona:
    fields = json.loads(bytes.fromhex(record.text))
    avatar = fields.pop("avatar", None)  # the picture itself, which a YAML file may not hold
    return Persona.model_validate(fields).model_copy(update={"avatar": avatar})

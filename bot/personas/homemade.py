"""The personas that a server's managers made, which belong to that server alone."""

from collections.abc import Callable

import structlog
from pydantic import ValidationError

from bot.personas.schema import MODEL_FIELDS, Persona
from bot.store import Record, Records, tables

log = structlog.get_logger()

KIND = "persona"

# What stays the operator's to decide: these spend more, or reach their keys, services or files.
_OPERATORS = {"tools", "deliberation", "decision_strategy", "adapters", "rules", *MODEL_FIELDS}


class Homemade:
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
        fields = persona.model_dump(mode="json", exclude_defaults=True, exclude=_OPERATORS | {"avatar"})
        # In hex, where nothing can look like a secret and be masked.
        avatar = (persona.avatar or "").encode().hex()
        old = await self._records.find(kind=KIND, server=server, persona=persona.id)
        record = Record(
            kind=KIND, server=server, room="", persona=persona.id, account="", at=now, text=avatar, details=fields
        )
        await self._records.derive(record, replacing=[one.id for one in old])
        (kept,) = await self._records.find(kind=KIND, server=server, persona=persona.id, limit=1)
        self.by_server.setdefault(server, {})[persona.id] = _persona_of(kept)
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
    return Persona.model_validate(record.details).model_copy(
        update={"avatar": bytes.fromhex(record.text).decode() or None}
    )

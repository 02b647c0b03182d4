"""From a record to its rows: masked and checked on the way in, and tied to its sources."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar, cast

from sqlalchemy import update
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.events import Echo
from bot.store import tables
from bot.store.record import KINDS, Record, Source
from bot.store.strings import storable
from bot.text.redaction import redact

R = TypeVar("R", bound=Record)


def checked(record: R) -> R:
    """As it will be stored. Raises ValueError if its kind forbids it."""
    kind = KINDS.get(record.kind)
    clean = {name: _cleaned(getattr(record, name), masks=not kind or kind.is_masked) for name in ("text", "details")}
    if not kind:
        return replace(record, **clean)
    known = kind.read(**record.columns() | clean, sources=record.sources, echoes=record.echoes)
    known.validate()
    return cast(R, known)


async def overwrite(connection: AsyncConnection, record: Record) -> Record:
    """Store it in place of the one with its id, and return it as stored."""
    record = checked(replace(record, sources=[Source(None, None)]))  # its sources are stored, and were not read back
    await connection.execute(update(tables.records).filter_by(id=record.id).values(record.columns()))
    return record


def source_rows(record_id: int, sources: Iterable[Source], echoes: Iterable[Echo]) -> list[dict[str, object]]:
    wholes = ({"word": None, **source._asdict()} for source in sources)
    return [{"record": record_id, **row} for row in (*wholes, *(echo._asdict() for echo in echoes))]


def _cleaned(value: Any, *, masks: bool) -> Any:
    match value:
        case str():
            return storable(redact(value) if masks else value)
        case Mapping():
            return {key: _cleaned(item, masks=masks) for key, item in value.items()}
        case list() | tuple():
            return [_cleaned(item, masks=masks) for item in value]
    return value

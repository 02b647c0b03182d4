"""Stored words: each is redacted on the way in, and names its sources so that it can be erased."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, bindparam, delete, false, insert, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store import tables
from bot.store.database import Database
from bot.text.redaction import redact


class Source(NamedTuple):
    """Where a record's words came from. Erasing either the event or the account takes the record with it."""

    event: str | None
    account: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    kind: str
    server: str
    room: str
    persona: str
    account: str  # whom it is for or about; empty if nobody in particular
    at: float
    text: str
    details: Mapping[str, Any] = field(default_factory=dict)
    sources: Collection[Source] = ()  # written, but not read back
    id: int = 0  # given when it is kept


class Records:
    def __init__(self, database: Database) -> None:
        self.database = database

    async def keep(self, *records: Record) -> list[Record]:
        """Store them all or none, and return them as stored."""
        clean = [_clean(record) for record in records]  # first, so that other writers wait no longer than they must
        async with self.database.transaction() as connection:
            return await _insert(connection, clean) if clean else []

    async def keep_in(self, connection: AsyncConnection, record: Record) -> Record:
        """Store one as part of a larger transaction."""
        return (await _insert(connection, [_clean(record)]))[0]

    async def derive(self, record: Record, *, parents: Collection[int] = (), replacing: Collection[int] = ()) -> None:
        """Keep a record drawn from others, with all their sources; unless one of them was erased in the meantime."""
        ids, sources = tables.records.c.id, tables.sources.c
        async with self.database.transaction() as connection:
            if len((await connection.scalars(select(ids).where(ids.in_(parents)))).all()) == len(set(parents)):
                rows = await connection.execute(
                    select(sources.event, sources.account).where(sources.record.in_(parents))
                )
                await self.keep_in(connection, replace(record, sources={*record.sources, *map(Source._make, rows)}))
                await connection.execute(delete(tables.records).where(ids.in_(replacing)))

    async def source_events(self, record_id: int) -> list[str]:
        rows = await self.database.read(select(tables.sources.c.event).filter_by(record=record_id))
        return [event for (event,) in rows if event]

    async def find(self, *conditions: ColumnElement[bool], limit: int | None = None, **equal: object) -> list[Record]:
        """The records that meet every condition and have these column values, newest first."""
        query = select(tables.records).where(*conditions).filter_by(**equal)
        rows = await self.database.read(query.order_by(tables.records.c.id.desc()).limit(limit))
        return [Record(**row._asdict()) for row in rows]

    async def erase(self, condition: ColumnElement[bool]) -> Sequence[int]:
        """Remove records with all that hangs on them, and return their ids."""
        async with self.database.transaction() as connection:
            erased = await connection.scalars(delete(tables.records).where(condition).returning(tables.records.c.id))
        if ids := erased.all():
            await self.database.scrub()
        return ids


def among(column: ColumnElement[Any], values: Collection[object]) -> ColumnElement[bool]:
    """`in_` for a list of any length. Neither database takes more than about 32,000 parameters."""
    return column.in_(bindparam(None, list(values), column.type, expanding=True, literal_execute=len(values) > 10_000))


def drawn_from(*, events: Collection[str] = (), account: str | None = None) -> ColumnElement[bool]:
    """A condition: the record comes from one of these events, or from or is about this account."""
    source, record = tables.sources.c, tables.records.c
    named = or_(among(source.event, events), source.account == account if account else false())
    return or_(record.id.in_(select(source.record).where(named)), record.account == account if account else false())


async def _insert(connection: AsyncConnection, records: Sequence[Record]) -> list[Record]:
    names = [column.name for column in tables.records.c if column.name != "id"]
    rows = [{name: getattr(record, name) for name in names} for record in records]
    ids = await connection.scalars(insert(tables.records).returning(tables.records.c.id), rows)
    # Ids are given out in order, but need not come back in it.
    kept = [replace(record, id=record_id) for record, record_id in zip(records, sorted(ids), strict=True)]
    if sources := [{"record": record.id, **source._asdict()} for record in kept for source in record.sources]:
        await connection.execute(insert(tables.sources), sources)
    return kept


def _clean(record: Record) -> Record:
    return replace(record, text=_redacted(record.text), details=_redacted(record.details))


def _redacted(value: Any) -> Any:
    match value:
        case str():
            # No database takes a lone surrogate, and PostgreSQL takes no NUL.
            return redact(value).replace("\0", "").encode(errors="replace").decode()
        case Mapping():
            return {key: _redacted(item) for key, item in value.items()}
        case list() | tuple():
            return [_redacted(item) for item in value]
    return value

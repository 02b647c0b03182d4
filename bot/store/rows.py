"""The small tables that hold no words, each read and written as its own type."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import Table, delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store import tables
from bot.store.database import Database

T = TypeVar("T")


@dataclass(frozen=True, slots=True, kw_only=True)
class Place:
    """A room that holds memories."""

    room: str
    server: str
    parent: str | None
    judged_by: str  # the room whose audience stands for it


@dataclass(frozen=True, slots=True)
class StoredMind:
    server: str
    persona: str
    mood: Mapping[str, Any]
    exchanges: int
    thought_at: float


@dataclass(frozen=True, slots=True)
class OptOut:
    account: str


@dataclass(frozen=True, slots=True)
class Erasure:
    digest: str  # of the account's id, which is itself erased
    at: float


class TypedTable(Generic[T]):
    """One table, whose columns are the fields of a dataclass."""

    def __init__(self, database: Database, table: Table, row: type[T]) -> None:
        self._database = database
        self._table = table
        self._row = row

    async def find(self, **equal: object) -> list[T]:
        return [self._row(**row._asdict()) for row in await self._database.read(select(self._table).filter_by(**equal))]

    async def above(self, column: str, floor: float) -> list[T]:
        rows = await self._database.read(select(self._table).where(self._table.c[column] > floor))
        return [self._row(**row._asdict()) for row in rows]

    async def put(self, row: T) -> None:
        """In place of the one with its key."""
        await self._database.upsert(self._table, asdict(row))  # type: ignore[call-overload]

    def put_later(self, row: T) -> None:
        """As `put`, with the next commit."""
        self._database.defer(lambda connection: self._put_in(connection, row))

    def revise_later(self, default: T, revise: Callable[[T], T]) -> None:
        """With the next commit, revise the row that has this one's key, or else this one."""

        async def write(connection: AsyncConnection) -> None:
            key = {column.name: getattr(default, column.name) for column in self._table.primary_key}
            old = (await connection.execute(select(self._table).filter_by(**key))).first()
            await self._put_in(connection, revise(self._row(**old._asdict()) if old else default))

        self._database.defer(write)

    async def _put_in(self, connection: AsyncConnection, row: T) -> None:
        values = asdict(row)  # type: ignore[call-overload]
        await connection.execute(self._database.upserting(self._table, tuple(values)), values)

    async def change(self, changes: Mapping[str, object], **equal: object) -> None:
        await self._database.write(self._table.update().filter_by(**equal).values(changes))

    async def delete(self, **equal: object) -> None:
        await self._database.write(delete(self._table).filter_by(**equal))


def places(database: Database) -> TypedTable[Place]:
    return TypedTable(database, tables.places, Place)


def minds(database: Database) -> TypedTable[StoredMind]:
    return TypedTable(database, tables.minds, StoredMind)


def opt_outs(database: Database) -> TypedTable[OptOut]:
    return TypedTable(database, tables.opt_outs, OptOut)


def erasures(database: Database) -> TypedTable[Erasure]:
    return TypedTable(database, tables.erasures, Erasure)


def relationships(database: Database, row: type[T]) -> TypedTable[T]:
    return TypedTable(database, tables.relationships, row)

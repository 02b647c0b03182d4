"""What each record means by one embedding model, and the cells of the index in which that puts it."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, cast

from sqlalchemy import func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store import index, tables
from bot.store.database import Database
from bot.store.engines import Rows
from bot.store.record import record_in
from bot.store.searched import Searched
from bot.store.where import Condition, among, is_a

Transaction = AsyncConnection

_record, _vector = tables.records.c, tables.vectors.c


class Unplaced(NamedTuple):
    record: Searched
    vector: bytes | None  # an earlier release may have stored one


class Placed(NamedTuple):
    id: int
    shelf: str
    room: str
    vector: bytes
    cells: Mapping[str, bytes]  # the signs that go under each token


async def with_vectors(database: Database, ids: Collection[int], condition: Condition, model: str) -> Rows:
    """Those of these records that meet the condition, by id. Each has its `vector`, or None."""
    vector = select(_vector.vector).where(_vector.record == _record.id, _vector.model == model).scalar_subquery()
    query = select(tables.records, vector.label("vector")).where(among(_record.id, ids), condition.is_(True))
    return sorted(await database.read(query), key=lambda row: row.id)


class StoredVectors:
    def __init__(self, database: Database, model: str) -> None:
        self._database = database
        self._model = model
        self._joined = tables.records.outerjoin(
            tables.vectors, (_vector.record == _record.id) & (_vector.model == model)
        )

    async def of(self, record_ids: Collection[int]) -> dict[int, bytes]:
        query = select(_vector.record, _vector.vector).where(
            _vector.model == self._model, _vector.record.in_(record_ids)
        )
        return {row.record: row.vector for row in await self._database.read(query)}

    async def erased_among(self, record_ids: Collection[int]) -> set[int]:
        kept = await self._database.read(select(_record.id).where(among(_record.id, record_ids)))
        return set(record_ids).difference(row.id for row in kept)

    async def last_id(self) -> int:
        return (await self._database.read(select(func.max(_record.id))))[0][0] or 0

    async def count_missing(self) -> int:
        query = select(func.count()).select_from(self._joined).where(is_a(Searched), _vector.is_placed.is_not(True))
        return int((await self._database.read(query))[0][0])

    async def missing(self, beside: int, limit: int, *, is_older: bool) -> list[Unplaced]:
        """The nearest on one side of this id."""
        side, order = (_record.id < beside, _record.id.desc()) if is_older else (_record.id > beside, _record.id.asc())
        query = select(_vector.vector, tables.records)
        query = query.select_from(self._joined).where(side, is_a(Searched), _vector.is_placed.is_not(True))
        rows = await self._database.read(query.order_by(order).limit(limit))
        return [Unplaced(cast(Searched, record_in(row)), row.vector) for row in rows]

    async def keep_in(self, connection: AsyncConnection, placed: Sequence[Placed]) -> None:
        """Meanwhile a record may have been erased, or embedded by another process."""
        ids = [one.id for one in placed]
        old = update(tables.vectors).where(_vector.model == self._model, _vector.record.in_(ids))
        await connection.execute(old.values(is_placed=True))  # first, to take SQLite's lock
        kept = set(await connection.scalars(select(_record.id).where(_record.id.in_(ids))))
        if placed := [one for one in placed if one.id in kept]:
            rows = [{"record": one.id, "model": self._model, "vector": one.vector, "is_placed": True} for one in placed]
            await connection.execute(self._database.insert(tables.vectors).on_conflict_do_nothing(), rows)
            cells = (row for one in placed for row in index.rows_of(one.shelf, one.id, one.room, one.cells))
            await index.add(connection, tables.cells, cells)

"""Reading memories in bulk for an index, and keeping their vectors."""

from collections.abc import Collection, Mapping

from sqlalchemy import LargeBinary, String, bindparam, exists, func, insert, literal, select

from bot.store import tables, where
from bot.store.database import Database
from bot.store.kinds import Remembered
from bot.store.record import Record
from bot.store.where import Condition

_record, _vector = tables.records.c, tables.vectors.c


class Memories:
    """Those of one persona on one server."""

    def __init__(self, database: Database, server: str, persona: str) -> None:
        self._database = database
        self._here = where.equal(server=server, persona=persona) & where.of_kind(Remembered)

    async def extent(self) -> tuple[int, int]:
        """How many there are, and the last one's id."""
        ((count, last),) = await self._database.read(select(func.count(), func.max(_record.id)).where(self._here))
        return count, last or 0

    async def page(self, *, after: int, until: int, limit: int) -> list[Record]:
        query = select(tables.records).where(self._here, _record.id > after, _record.id <= until)
        return [Record(**row._asdict()) for row in await self._database.read(query.order_by(_record.id).limit(limit))]

    async def ids(self, *, until: int) -> str:
        """With spaces between, since a row for each would hold up the event loop."""
        query = select(func.aggregate_strings(_record.id.cast(String), " ")).where(self._here, _record.id <= until)
        return (await self._database.read(query))[0][0] or ""


class StoredVectors:
    """Those of one embedding model."""

    def __init__(self, database: Database, model: str) -> None:
        self._database = database
        self._model = model

    async def of(self, record_ids: Collection[int]) -> list[tuple[int, bytes]]:
        query = select(_vector.record, _vector.vector).where(
            _vector.model == self._model, _vector.record.in_(record_ids)
        )
        return [(record_id, vector) for record_id, vector in await self._database.read(query)]

    async def count_missing(self) -> int:
        query = select(func.count()).where(where.of_kind(Remembered), self._is_missing)
        return int((await self._database.read(query))[0][0])

    async def missing(self, *, after: int, limit: int) -> dict[int, str]:
        """The texts of the oldest memories that have none, by id."""
        # Concatenating keeps the planner off the index of kinds, through which each batch would visit every memory.
        query = select(_record.id, _record.text).where(
            _record.kind.concat("").in_(Remembered.names()), self._is_missing
        )
        rows = await self._database.read(query.where(_record.id > after).order_by(_record.id).limit(limit))
        return {row.id: row.text for row in rows}

    async def keep(self, vectors: Mapping[int, bytes]) -> None:
        # Meanwhile the record may have been erased, or embedded by another process.
        values = select(_record.id, literal(self._model), bindparam("packed", type_=LargeBinary))
        values = values.where(_record.id == bindparam("id"), self._is_missing)
        rows = [{"id": record_id, "packed": vector} for record_id, vector in vectors.items()]
        async with self._database.transaction() as connection:
            await connection.execute(insert(tables.vectors).from_select(list(_vector), values), rows)

    @property
    def _is_missing(self) -> Condition:
        return ~exists().where(_vector.record == _record.id, _vector.model == self._model)

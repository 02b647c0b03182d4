"""Keeping an embedding of every memory in the store."""

import asyncio
from collections.abc import Callable

from sqlalchemy import ColumnElement, LargeBinary, bindparam, exists, func, insert, literal, select

from bot.llm.embedder import Embedder
from bot.memory.facts import FACT
from bot.scenes import LINE
from bot.store import Database, tables

BATCH = 16

_record, _vector = tables.records.c, tables.vectors.c
IS_MEMORY = _record.kind.in_((LINE, FACT))


class Vectors:
    """Each is of one record's words alone, so that erasing the record leaves nothing of them in another's."""

    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder
        self._done_until = 0
        self._filling = asyncio.Lock()
        self._is_closed = False

    async def fill(self, progress: Callable[[int], object] = lambda _: None) -> None:
        """Embed the memories that have no vector, oldest first; unless a call that is under way will get to them."""
        if self._filling.locked() or not self._embedder.is_ready:
            return
        async with self._filling:
            while not self._is_closed and (count := await self._fill_batch()):
                progress(count)

    async def count_missing(self) -> int:
        return int((await self._database.read(select(func.count()).where(IS_MEMORY, self._is_missing)))[0][0])

    async def close(self) -> None:
        """Stop after the batch in hand."""
        self._is_closed = True
        async with self._filling:
            pass

    @property
    def _is_missing(self) -> ColumnElement[bool]:
        return ~exists().where(_vector.record == _record.id, _vector.model == self._embedder.model)

    async def _fill_batch(self) -> int:
        # Concatenating keeps the planner off the index of kinds, through which each batch would visit every memory.
        query = select(_record.id, _record.text).where(_record.kind.concat("").in_((LINE, FACT)), self._is_missing)
        rows = await self._database.read(query.where(_record.id > self._done_until).order_by(_record.id).limit(BATCH))
        if not rows:
            return 0
        vectors = await self._embedder.embed([row.text for row in rows])
        packed = [
            {"id": row.id, "packed": (vector * 127 / abs(vector).max()).round().astype("int8").tobytes()}
            for row, vector in zip(rows, vectors, strict=True)
        ]
        # Meanwhile the record may have been erased, or embedded by another process.
        values = select(_record.id, literal(self._embedder.model), bindparam("packed", type_=LargeBinary))
        values = values.where(_record.id == bindparam("id"), self._is_missing)
        async with self._database.transaction() as connection:
            await connection.execute(insert(tables.vectors).from_select(list(_vector), values), packed)
        self._done_until = rows[-1].id
        return len(rows)

"""Listing the memories that were stored before there was an index."""

import asyncio
from collections.abc import Collection
from functools import reduce
from operator import add
from typing import Any

from sqlalchemy import Select, case, delete, exists, or_, select, update

from bot.store import index, tables
from bot.store.database import Database
from bot.store.engines import Rows
from bot.store.kinds import Remembered
from bot.store.record import record_in
from bot.store.searched import postings_of
from bot.store.where import Condition, is_a

_record, _backlog = tables.records.c, tables.backlog.c


class Backlog:
    """The memories that an earlier release stored, and that are not listed yet."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._is_done = False

    async def until(self) -> int:
        """No later record is among them. Zero if there are none."""
        rows = () if self._is_done else await self._database.read(select(_backlog.until))
        self._is_done = not rows
        return rows[0].until if rows else 0

    async def list_newest(self, limit: int) -> bool:
        """Return whether more may be left."""
        if until := await self.until():
            rows = await self._database.read(_unlisted(until).order_by(_record.id.desc()).limit(limit))
            until = rows[-1].id - 1 if len(rows) == limit else 0
            await self._list(rows, until)
        return bool(until)

    async def list_matching(self, words: Collection[str], condition: Condition, limit: int) -> None:
        """Out of turn: those that have most of these letters in a row."""
        if not (words and (until := await self.until())):
            return
        like = _record.text.like if self._database.engine.dialect.name == "sqlite" else _record.text.ilike
        matches = [like(f"%{word}%") for word in words]
        score = reduce(add, (case((match, 1), else_=0) for match in matches))
        query = _unlisted(until, condition, or_(*matches)).order_by(score.desc(), _record.id.desc())
        if rows := await self._database.read(query.limit(limit)):
            await self._list(rows, until)

    async def _list(self, rows: Rows, until: int) -> None:
        postings = await asyncio.to_thread(postings_of, map(record_in, rows))
        progress = update(tables.backlog).values(until=case((_backlog.until > until, until), else_=_backlog.until))
        async with self._database.transaction() as connection:
            await connection.execute(progress if until else delete(tables.backlog))  # first, to take SQLite's lock
            kept = set(await connection.scalars(select(_record.id).where(_record.id.in_([row.id for row in rows]))))
            await index.add(connection, tables.postings, (one for one in postings if one[1] in kept))


def _unlisted(until: int, *conditions: Condition) -> Select[*tuple[Any, ...]]:
    is_listed = exists().where(tables.postings.c.record == _record.id)
    return select(tables.records).where(_record.id <= until, is_a(Remembered), *conditions, ~is_listed)

"""Records that are kept until they are due."""

from typing import NamedTuple, TypeVar

from sqlalchemy import insert, select

from bot.store import tables, where
from bot.store.record import Record, typed
from bot.store.records import Records

R = TypeVar("R", bound=Record)


class Timer(NamedTuple):
    record: int
    due: float
    server: str


class Timers:
    def __init__(self, records: Records) -> None:
        self._records = records

    async def add(self, due: float, record: R) -> R:
        async with self._records.database.transaction() as connection:
            record = await self._records.keep_in(connection, record)
            await connection.execute(insert(tables.timers).values(record=record.id, due=due))
        return record

    async def all(self) -> list[Timer]:
        query = select(tables.timers, tables.records.c.server).join(tables.records)
        return [Timer(*row) for row in await self._records.database.read(query)]

    async def take(self, record_id: int) -> Record | None:
        """Erase it. Only whoever does so gets it, so that it fires once."""
        for record in await self._records.find(id=record_id):
            if await self._records.erase(where.equal(id=record_id)):
                return typed(record)
        return None

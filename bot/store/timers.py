"""Records that are kept until they are due."""

from typing import NamedTuple, TypeVar

from sqlalchemy import insert, select, update

from bot.store import tables, where
from bot.store.kinds import Reminder
from bot.store.record import Record, typed
from bot.store.records import Records

R = TypeVar("R", bound=Record)

EARLY_SECONDS = 3600  # an alarm counts seconds, and so drifts from the wall clock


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

    async def take(self, record_id: int, now: float) -> tuple[Record, float | None] | None:
        """Erase it, or move it on if it recurs, and say until when. Only whoever does so gets it, so it fires once."""
        for record in map(typed, await self._records.find(id=record_id)):
            if isinstance(record, Reminder) and (again := record.again(now)):
                return (record, again.due) if await self._move(again, now) else None
            if await self._records.erase(where.equal(id=record_id)):
                return record, None
        return None

    async def _move(self, reminder: Reminder, now: float) -> bool:
        timer = tables.timers.c
        async with self._records.database.transaction() as connection:
            is_due = (timer.record == reminder.id) & (timer.due <= now + EARLY_SECONDS)
            if moved := (
                await connection.execute(update(tables.timers).where(is_due).values(due=reminder.due))
            ).rowcount:
                await connection.execute(
                    update(tables.records).filter_by(id=reminder.id).values(details=reminder.details)
                )
        return bool(moved)

"""The tokens that were spent, by day."""

from functools import lru_cache, partial
from hashlib import sha256
from operator import add
from typing import NamedTuple

from sqlalchemy import BigInteger, ColumnElement, delete, func, literal, select
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store import tables
from bot.store.database import Database

_row = tables.usage.c
_COUNTS = ("calls", "input_tokens", "output_tokens", "cached_tokens", "cache_write_tokens")
_SUMS = [func.sum(_row[name]).cast(BigInteger) for name in _COUNTS]  # PostgreSQL would give decimals
_MASK = "~"

_Batch = dict[tuple[int | str, ...], tuple[int, ...]]  # the counts, by the table's key


class UsageRow(NamedTuple):
    server: str
    member: str
    persona: str
    purpose: str
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0
    cache_write_tokens: int = 0


@lru_cache(1024)
def masked(member: str) -> str:
    """What an erased member's spending is filed under while it still counts against their limit."""
    return member if member.startswith(_MASK) else _MASK + sha256(member.encode(errors="replace")).hexdigest()


class Spending:
    """Days are counted in UTC from the Unix epoch."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._batch: _Batch = {}

    @property
    def is_written(self) -> bool:
        return not self._batch

    def add_later(self, day: int, spent: UsageRow) -> None:
        """With the next commit that succeeds."""
        if not self._batch:
            self._database.defer(partial(self._write, self._batch))
        key, counts = (day, *spent[:5]), spent[5:]
        self._batch[key] = tuple(map(add, counts, self._batch.get(key, (0,) * len(counts))))

    async def between(self, first_day: int, last_day: int, *, masks: bool = False, **whose: str) -> list[UsageRow]:
        """Summed over those days, for a `server` or a `member` if one is given. An erased member is "", or masked."""
        keys = [_row[name] for name in UsageRow._fields if name not in _COUNTS]
        query = select(*keys, *_SUMS).where(_row.day.between(first_day, last_day))
        rows = [UsageRow(*row) for row in await self._database.read(query.filter_by(**whose).group_by(*keys))]
        return [row._replace(member="") if row.member.startswith(_MASK) and not masks else row for row in rows]

    async def by_day(self, first_day: int, last_day: int, **whose: str) -> dict[int, list[UsageRow]]:
        """For each of those days, the sums by purpose and model, which is all that a price depends on."""
        keys = _row.day, _row.purpose, _row.model
        query = select(*keys, *_SUMS).where(_row.day.between(first_day, last_day)).filter_by(**whose).group_by(*keys)
        days: dict[int, list[UsageRow]] = {day: [] for day in range(first_day, last_day + 1)}
        for day, *rest in await self._database.read(query):
            days[day].append(UsageRow("", "", "", *rest))
        return days

    async def disown(self, member: str) -> None:
        """Their tokens stay counted under nobody's name, but their last day's under a mask until `unmask_later`."""
        theirs = _row.member == member
        async with self._database.transaction() as connection:
            last_day = await connection.scalar(select(func.max(_row.day)).where(theirs))
            await self._refile(theirs & (_row.day == last_day), masked(member), connection)
            await self._refile(theirs, "", connection)

    def unmask_later(self, today: int) -> None:
        """What no longer counts against anybody's limit is left under no name at all."""
        self._database.defer(partial(self._refile, _row.member.startswith(_MASK) & (_row.day < today), ""))

    async def drop_before(self, day: int) -> None:
        await self._database.write(delete(tables.usage).where(_row.day < day))

    async def _write(self, batch: _Batch, connection: AsyncConnection) -> None:
        if batch is self._batch:
            self._batch = {}
        columns = ("day", *UsageRow._fields)
        rows = [dict(zip(columns, (*key, *counts), strict=True)) for key, counts in batch.items()]
        await connection.execute(self._database.upserting(tables.usage, columns, _COUNTS), rows)

    async def _refile(self, condition: ColumnElement[bool], member: str, connection: AsyncConnection) -> None:
        keys = [one for one in _row if one.name not in (*_COUNTS, "member")]
        sums = select(literal(member), *keys, *(func.sum(_row[name]) for name in _COUNTS)).where(condition)
        names = ["member", *(one.name for one in keys), *_COUNTS]
        moved = self._database.insert(tables.usage).from_select(names, sums.group_by(*keys))
        added = {name: _row[name] + moved.excluded[name] for name in _COUNTS}
        await connection.execute(moved.on_conflict_do_update(index_elements=tables.usage.primary_key, set_=added))
        await connection.execute(delete(tables.usage).where(condition))

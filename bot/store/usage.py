"""The tokens that were spent, by day."""

from typing import NamedTuple

from sqlalchemy import BigInteger, delete, func, literal, select

from bot.store import tables
from bot.store.database import Database

_row = tables.usage.c
_COUNTS = ("calls", "input_tokens", "output_tokens", "cached_tokens", "cache_write_tokens")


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


class Spending:
    """Days are counted in UTC from the Unix epoch."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, day: int, spent: UsageRow) -> None:
        await self._database.upsert(tables.usage, {"day": day, **spent._asdict()}, add=_COUNTS)

    async def between(self, first_day: int, last_day: int, **whose: str) -> list[UsageRow]:
        """Summed over those days, for a `server` or a `member` if one is given."""
        keys = [_row[name] for name in UsageRow._fields if name not in _COUNTS]
        sums = (func.sum(_row[name]).cast(BigInteger) for name in _COUNTS)  # PostgreSQL would give decimals
        query = select(*keys, *sums).where(_row.day.between(first_day, last_day))
        return [UsageRow(*row) for row in await self._database.read(query.filter_by(**whose).group_by(*keys))]

    async def disown(self, member: str) -> None:
        """Their tokens stay counted, under nobody's name."""
        nameless = select(*(literal("") if one is _row.member else one for one in _row)).where(_row.member == member)
        moved = self._database.insert(tables.usage).from_select(list(_row), nameless)
        sums = {name: _row[name] + moved.excluded[name] for name in _COUNTS}
        async with self._database.transaction() as connection:
            await connection.execute(moved.on_conflict_do_update(index_elements=tables.usage.primary_key, set_=sums))
            await connection.execute(delete(tables.usage).filter_by(member=member))

    async def drop_before(self, day: int) -> None:
        await self._database.write(delete(tables.usage).where(_row.day < day))

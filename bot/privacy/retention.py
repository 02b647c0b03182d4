"""Getting rid of what has grown old."""

from dataclasses import dataclass
from functools import reduce
from operator import or_

from bot.clock import DAY, HOUR
from bot.scheduler import Scheduler
from bot.settings import Settings
from bot.store import Records, where
from bot.store.record import KINDS
from bot.store.usage import Spending

USAGE_DAYS = 400


@dataclass
class Retention:
    settings: Settings
    records: Records
    scheduler: Scheduler

    async def expire(self) -> None:
        """Now, and then every hour."""
        now = self.scheduler.clock.now()
        self.scheduler.at(now + HOUR, self.expire)
        old = [
            where.equal(kind=name) & ~where.since(now - seconds)
            for name, kind in KINDS.items()
            if (seconds := kind.seconds_kept(self.settings)) is not None
        ]
        if old:
            await self.records.erase(reduce(or_, old))
        await Spending(self.records.database).drop_before(int(now // DAY) - USAGE_DAYS)

"""Erasing what was kept of edited and deleted messages, even if the database cannot be written to just then."""

from collections.abc import Collection

import structlog
from cachetools import FIFOCache

from bot.clock import MINUTE
from bot.scenes.journal import Journal
from bot.scheduler import Scheduler

log = structlog.get_logger()

MAX_PENDING = 10_000


class Retractions:
    def __init__(self, journal: Journal, scheduler: Scheduler) -> None:
        self._journal = journal
        self._scheduler = scheduler
        self._pending: FIFOCache[str, None] = FIFOCache(MAX_PENDING)
        self._is_in_hand = False

    async def add(self, event_ids: Collection[str]) -> None:
        """Only one caller waits for the database. The rest leave their ids to it."""
        self._pending.update(dict.fromkeys(event_ids))
        if not self._is_in_hand:
            await self._erase()

    async def _erase(self) -> None:
        self._is_in_hand = True
        while batch := dict(self._pending):
            self._pending.clear()
            try:
                await self._journal.forget(list(batch))
            except Exception:
                log.exception("retraction.postponed", count=len(batch))
                self._pending.update(batch)
                self._scheduler.at(self._scheduler.clock.now() + MINUTE, self._erase)
                return
        self._is_in_hand = False

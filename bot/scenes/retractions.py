"""Taking back edited and deleted messages: at once from all that is under way, and then from the store."""

import asyncio
from collections.abc import Collection, Mapping

import structlog
from cachetools import FIFOCache

from bot.clock import MINUTE
from bot.events import Event
from bot.notifications import Notifier
from bot.scenes.journal import Journal
from bot.scenes.scene import Scenes
from bot.scheduler import Scheduler
from bot.turns.notifications import Edited, Erased

log = structlog.get_logger()

MAX_PENDING = 10_000


class Retractions:
    def __init__(self, journal: Journal, scenes: Scenes, scheduler: Scheduler, notifier: Notifier) -> None:
        self._journal = journal
        self._scenes = scenes
        self._scheduler = scheduler
        self._notifier = notifier
        self._pending: FIFOCache[str, Event | None] = FIFOCache(MAX_PENDING)  # each as it is now, unless deleted
        self._is_in_hand = False

    async def add(self, event_ids: Collection[str]) -> None:
        """These were deleted."""
        self._scenes.retracted.delete(event_ids)
        await self._queue(dict.fromkeys(event_ids))

    async def edit(self, event: Event) -> None:
        if not self._scenes.retracted.is_deleted(event.id):
            await self._queue({event.id: event})

    async def erase(self, event_ids: Collection[str]) -> None:
        """As `add`, for a caller who must know that it is done. May raise one of STORE_FAILURES."""
        self._scenes.retracted.delete(event_ids)
        await self._carry_out(dict.fromkeys(event_ids))

    async def _queue(self, changes: Mapping[str, Event | None]) -> None:
        """Only one caller waits for the database. The rest leave their changes to it."""
        self._pending.update(changes)
        if not self._is_in_hand:
            self._is_in_hand = True
            await asyncio.shield(self._scheduler.soon(self._work_through()))  # it goes on if that caller gives up

    async def _work_through(self) -> None:
        while batch := dict(self._pending):
            self._pending.clear()
            try:
                await self._carry_out(batch)
            except Exception:
                log.exception("retraction.postponed", count=len(batch))
                self._pending.update(batch | dict(self._pending))
                self._scheduler.at(self._scheduler.clock.now() + MINUTE, self._work_through)
                return
        self._is_in_hand = False

    async def _carry_out(self, changes: Mapping[str, Event | None]) -> None:
        if deleted := [event_id for event_id, event in changes.items() if not event]:
            self._scenes.take_out(await self._journal.forget(deleted))
        for event in filter(None, changes.values()):
            await self._note_old_edit(event.id, event.text)
            self._scenes.take_out(await self._journal.revise(event.id, event.text))
            self._notifier.publish(Edited(event))
        self._notifier.publish(Erased(events=tuple(changes)))

    async def _note_old_edit(self, event_id: str, text: str) -> None:
        """No window knew what the message said, but a turn under way may have recalled it."""
        retracted = self._scenes.retracted
        if (old := await self._journal.wording_of(event_id)) and not retracted.has_changed(event_id):
            retracted.edit(event_id, old, text)

"""Taking back edited and deleted messages: at once from all that is under way, and then from the store."""

import asyncio
from collections.abc import Collection
from contextlib import suppress

import structlog
from cachetools import FIFOCache, TTLCache

from bot.clock import HOUR, MINUTE
from bot.events import Event
from bot.notifications import Notifier
from bot.scenes.journal import Journal
from bot.scenes.scene import Scenes
from bot.scheduler import Scheduler
from bot.store.kinds import Retraction
from bot.turns.notifications import Edited, Erased

log = structlog.get_logger()

MAX_PENDING = 10_000


class Retractions:
    def __init__(self, journal: Journal, scenes: Scenes, scheduler: Scheduler, notifier: Notifier) -> None:
        self._journal = journal
        self._scenes = scenes
        self._scheduler = scheduler
        self._notifier = notifier
        self._unwritten: FIFOCache[str, None] = FIFOCache(MAX_PENDING)
        # New wordings are never queued, since most are of chat that is not stored. Without one, an edit is a deletion.
        self._edited: TTLCache[str, Event] = TTLCache(MAX_PENDING, HOUR, scheduler.clock.now)
        self._is_in_hand = False
        scheduler.on_timer(Retraction.kind, self._carry_out, is_repeatable=True)

    async def add(self, event_ids: Collection[str]) -> None:
        """These were deleted."""
        self._delete(event_ids)
        await self._queue(event_ids)

    async def edit(self, event: Event) -> None:
        if not self._scenes.retracted.is_deleted(event.id):
            self._edited[event.id] = event
            await self._queue([event.id])

    async def erase(self, event_ids: Collection[str]) -> None:
        """As `add`, for a caller who must know that it is done. May raise one of STORE_FAILURES."""
        self._delete(event_ids)
        await self._scheduler.carry_out(await self._promise(event_ids))

    def _delete(self, event_ids: Collection[str]) -> None:
        self._scenes.retracted.delete(event_ids)
        for event_id in event_ids:
            self._edited.pop(event_id, None)

    async def _queue(self, event_ids: Collection[str]) -> None:
        """Only one caller waits for the database. The rest leave their changes to it."""
        self._unwritten.update(dict.fromkeys(event_ids))
        if not self._is_in_hand:
            self._is_in_hand = True
            await asyncio.shield(self._scheduler.soon(self._work_through()))  # it goes on if that caller gives up

    async def _work_through(self) -> None:
        while batch := dict(self._unwritten):
            self._unwritten.clear()
            try:
                retraction = await self._promise(batch)
            except Exception:
                log.exception("retraction.postponed", count=len(batch))
                self._unwritten.update(batch)
                self._scheduler.at(self._scheduler.clock.now() + MINUTE, self._work_through)
                return
            with suppress(Exception):  # the queue has logged it, and tries again
                await self._scheduler.carry_out(retraction)
        self._is_in_hand = False

    async def _promise(self, event_ids: Collection[str]) -> Retraction:
        # An edit is left to the process that knows the new wording.
        server = next((event.room.server for event in map(self._edited.get, event_ids) if event), "")
        return await self._scheduler.promise(Retraction(server=server, events=list(event_ids)))

    async def _carry_out(self, retraction: Retraction) -> None:
        changes = {event_id: self._edited.get(event_id) for event_id in retraction.events}
        if deleted := [event_id for event_id, event in changes.items() if not event]:
            self._scenes.retracted.delete(deleted)  # it may have been an earlier run that heard of it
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

"""Which channels are followed, and when each is read again.

A deletion, an edit or an erasure takes the old words at once, as it does from any record. Reading again adds the new.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import structlog

from bot.api import (
    Connected,
    Edited,
    Erased,
    Hearth,
    OutdatedError,
    Room,
    RoomChanged,
    VenueDownError,
    VenueError,
    where,
)
from bot.clock import DAY, MINUTE
from bot.knowledge.kinds import Document
from bot.knowledge.shelf import NotKept
from bot.knowledge.sources.mirror import Mirror, Tally

log = structlog.get_logger()

FOLLOWED = ("channel", "pins")
SOON = 5  # seconds, so that a burst of messages costs one call
AFTER_DELETION = MINUTE  # only its replies are to be put back, and they may be far up
AFTER_OUTAGE = 5 * MINUTE


class _Due(NamedTuple):
    channel: str
    room: str | None  # None is all of it
    delay: float


@dataclass
class Following:
    mirror: Mirror
    hearth: Hearth
    _documents: dict[str, Document] = field(default_factory=dict)  # by channel
    _waiting: dict[_Due, float] = field(default_factory=dict)  # with how far back each must go

    def listen(self) -> None:
        activity, notifier = self.hearth.activity, self.hearth.notifier
        activity.subscribe(Connected, lambda _: self.hearth.scheduler.soon(self._resume()))
        activity.subscribe(RoomChanged, self._changed)
        notifier.subscribe(Edited, self._edited)
        notifier.subscribe(Erased, self._erased)

    async def begin(self, document: Document, channel: Room, progress: Callable[[Tally], object]) -> Tally:
        """For a document that is on the shelf. If the reading is cut off, it is finished later."""
        self._documents[channel.id] = document
        self._plan(_Due(channel.id, None, DAY))
        try:
            return await self.mirror.whole(document, channel, progress)
        except (VenueError, OutdatedError):
            self._plan(_Due(channel.id, None, AFTER_OUTAGE))
            return Tally(is_cut_off=True)

    async def _resume(self) -> None:
        followed = where.detail("origin", FOLLOWED[0]) | where.detail("origin", FOLLOWED[1])
        for document in reversed(await self.hearth.records.of(Document, followed)):
            if document.address and self.hearth.venue.serves(document.server):
                self._documents[document.address] = document
                self._plan(_Due(document.address, None, SOON))

    def _changed(self, change: RoomChanged) -> None:
        for channel in self._documents.keys() & (change.room, change.parent):
            if change.what != "message" or self._documents[channel].origin != "pins":
                self._plan(
                    _Due(channel, change.room, AFTER_DELETION if change.what == "deletion" else SOON), change.since
                )

    def _edited(self, edited: Edited) -> None:
        event = edited.event
        thread = self.hearth.venue.room(event.id) if self._documents else None  # which has the id of its first message
        for room in filter(None, (event.room, thread)):
            for channel in self._documents.keys() & (room.id, room.parent):
                self._plan(_Due(channel, room.id, SOON), event.at)

    def _erased(self, erased: Erased) -> None:
        if erased.room and self._documents:
            self.hearth.scheduler.soon(self.mirror.drop_room(erased.room))
            if erased.room in self._documents:
                self._plan(_Due(erased.room, None, SOON))

    def _plan(self, due: _Due, since: float = 0) -> None:
        if due not in self._waiting:
            scheduler = self.hearth.scheduler
            scheduler.at(scheduler.clock.now() + due.delay, lambda: self._read(due))
        self._waiting[due] = min(since, self._waiting.get(due, since))

    async def _read(self, due: _Due) -> None:
        since = self._waiting.pop(due)
        if not (document := await self._document(due.channel)):
            return
        if not due.room:
            self._plan(due._replace(delay=DAY))  # for what no event tells, such as a change of somebody's roles
        try:
            await self._update(document, due.room, since)
        except (VenueDownError, OutdatedError):
            self._plan(due._replace(delay=AFTER_OUTAGE), since)
        except NotKept:
            log.warning("following.shelf_full", server=document.server, room=due.room or due.channel)
        except VenueError as error:
            log.warning("following.refused", room=due.room or due.channel, cause=str(error))
            if due.room:
                self._plan(_Due(due.channel, None, AFTER_OUTAGE))
            else:  # where we are shut out we hear of no deletions, so we may keep nothing
                await self.mirror.empty(document)

    async def _update(self, document: Document, room_id: str | None, since: float) -> None:
        room = await self.mirror.archive.look_up(document.server, room_id or document.address or "")
        if room:
            await (self.mirror.room(document, room, since) if room_id else self.mirror.whole(document, room))
        elif not room_id:
            await self.mirror.shelf.remove(document)

    async def _document(self, channel: str) -> Document | None:
        """Asked of the shelf, since another process may have removed it."""
        if not (known := self._documents.get(channel)):
            return None
        shelved = await self.mirror.shelf.documents(known.server)
        document = next((one for one in shelved if one.origin in FOLLOWED and one.address == channel), None)
        if not document and self._documents.get(channel) is known:
            del self._documents[channel]
        return document

"""What happened in a room while the bot was not listening: deletions, edits, and questions that got no answer."""

import asyncio
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import structlog
from cachetools import LRUCache

from bot.clock import MINUTE
from bot.events import Event, Room
from bot.personas import MAX_ROOMS
from bot.scenes.journal import Journal
from bot.scenes.refills import wait_a_little
from bot.scenes.retractions import Retractions
from bot.scenes.scene import Scenes
from bot.scenes.window import WINDOW
from bot.scheduler import Scheduler
from bot.store import Records, presence, where
from bot.store.kinds import Reminder
from bot.venue import Venue, VenueDownError, VenueError

log = structlog.get_logger()

RECENT_SECONDS = 10 * MINUTE  # after that, an answer would come out of nowhere
POSTS_CHECKED = 100


@runtime_checkable
class KnowsChanges(Protocol):
    async def changed_among(self, room: Room, event_ids: Collection[str]) -> Mapping[str, Event | None]:
        """Those that were ever edited, as they stand, and None for any that is certainly gone. May raise VenueError."""


@dataclass
class Absences:
    venue: Venue
    scenes: Scenes
    retractions: Retractions
    journal: Journal
    records: Records
    scheduler: Scheduler

    def __post_init__(self) -> None:
        self._knows_changes = self.venue if isinstance(self.venue, KnowsChanges) else None
        self._checks: LRUCache[str, asyncio.Task[None]] = LRUCache(MAX_ROOMS)
        self._outlived: set[str] = set()  # rooms whose windows are from before the absence

    def note_return(self) -> None:
        """Another absence has ended, so every room needs checking again."""
        self._checks.clear()
        self._outlived = self.scenes.note_return()

    async def erase_deleted(self, room: Room) -> None:
        """Once for each room and absence. It never fails."""
        if self._knows_changes:
            if room.id not in self._checks:
                self._checks[room.id] = self.scheduler.soon(self._check(self._knows_changes, room))
            await wait_a_little(self.scheduler.clock, self._checks[room.id])

    async def unanswered(self, room: Room) -> list[Event]:
        """People's recent messages since each was last answered, oldest first. May raise VenueError."""
        since, scene = self.scheduler.clock.now() - RECENT_SECONDS, self.scenes[room.id]
        history = [one for one in await self.venue.history(room, limit=WINDOW) if one.at >= since]
        history = [scene.find(one.id) or one for one in await self.scenes.admission.attribute(history)]
        answered = await presence.answered_among(self.records.database, [one.id for one in history])
        answered.update(one.reply_to for one in history if one.author.persona and one.reply_to)
        served, waiting = set[str](), list[Event]()
        for event in reversed(history):
            if _may_answer_anything(event):
                break
            if event.id in answered:
                served.add(event.author.id)
            # Nobody can tell any more whose a proxy's repost is, and they may have opted out.
            elif not (event.author.id in served or event.author.is_bot or event.author.is_repost):
                waiting.insert(0, event)
        return await self.scenes.sift(waiting)

    async def undo_turn(self, event: Event) -> None:
        """A turn that was cut off may have set a reminder that it never told of, and is about to set it again."""
        if set_already := await self.records.of(Reminder, account=event.author.id, room=event.room.id):
            untold = [one.id for one in set_already if one.event == event.id]
            await self.records.erase(where.one_of("id", untold))

    async def _check(self, venue: KnowsChanges, room: Room) -> None:
        try:
            known = await presence.latest_exchanges(self.records.database, room.id, POSTS_CHECKED)
            known.update(event.id for event in self.scenes[room.id].events if room.id in self._outlived)
            changed = await venue.changed_among(room, known) if known else {}
        except VenueError as error:
            log.warning("history.unavailable", room=room.id, cause=str(error))
            if isinstance(error, VenueDownError):
                self._checks.pop(room.id, None)
        except Exception:
            self._checks.pop(room.id, None)
            raise
        else:
            if gone := self.scenes.delete(room.id, [key for key, event in changed.items() if not event]):
                await self.retractions.add(gone)
            for event in changed.values():
                if event and not event.author.persona and await self._is_news(event):
                    seen = await self.scenes.update(event)
                    await (self.retractions.edit(seen) if seen else self.retractions.add([event.id]))

    async def _is_news(self, edited: Event) -> bool:
        """An edit that was heard at the time must not undo what has been made of the message since."""
        old = self.scenes[edited.room.id].find(edited.id)
        edited = self.scenes.admission.as_seen(edited)
        differs = (old and old.text != edited.text) or await self.journal.has_other_wording(edited)
        return differs and not self.scenes.retracted.has_changed(edited.id)  # that may be a later edit


def _may_answer_anything(event: Event) -> bool:
    """A notice of ours, or a post that a kill kept from being stored. A status line has no text."""
    author = event.author
    return bool(author.is_bot and not (author.is_other_bot or author.persona) and event.text)

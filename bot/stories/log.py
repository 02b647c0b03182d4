"""Writing down all that is said in a story's room, with who was there for it."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from itertools import filterfalse, islice

import structlog
from cachetools import FIFOCache, LRUCache

from bot.api import Erased, Event, Heard, Hearth, Notification, OutdatedError, Posted, Source, Unheard, where
from bot.events import MESSAGE
from bot.notifications import Notifier
from bot.store.database import is_outage
from bot.stories.kinds import Beat, Story, Witnessed
from bot.stories.stories import Stories
from bot.text.echoes import Passage, echoes_in

log = structlog.get_logger()

MAX_WAITING = 10_000
RETRY_SECONDS = 10
CACHED_STORIES = 32
PLAYERS_BEATS = 500  # among which a player is looked for


@dataclass(frozen=True, slots=True)
class LogChanged(Notification):
    story: Story
    has_lost: bool = False  # beats may have been changed or erased, with what was made from them


class Log:
    """Edits, deletions and erasures reach beats as they do any record. An edited beat keeps its id."""

    def __init__(self, hearth: Hearth, stories: Stories) -> None:
        self._hearth = hearth
        self._records = hearth.records
        self._stories = stories
        self._changes = Notifier()
        self._waiting: deque[Callable[[], Awaitable[None]]] = deque()
        self._writing = asyncio.Lock()
        self._changing: FIFOCache[str, str] = FIFOCache(MAX_WAITING)  # by event, its room, until the store knows
        self._ids: LRUCache[str, dict[int, None]] = LRUCache(CACHED_STORIES)  # of each story's beats, oldest first
        hearth.activity.subscribe(Heard, self._heard)
        hearth.activity.subscribe(Unheard, self._unheard)
        hearth.notifier.subscribe(Posted, self._posted)
        hearth.notifier.subscribe(Erased, self._erased)

    def subscribe(self, listener: Callable[[LogChanged], object]) -> None:
        """The listener is called once a change is stored, and must not wait."""
        self._changes.subscribe(LogChanged, listener)

    async def beats(
        self, story: Story, after: int = 0, *, last: int | None = None, outside: Collection[int] = ()
    ) -> list[Beat]:
        """Oldest first, up to this moment. `after` and `outside` are beats' ids. `last` keeps so many of the newest."""
        await self.flush()
        ids = await self._ids_of(story)
        while True:
            wanted = [one for one in islice(filterfalse(outside.__contains__, reversed(ids)), last) if one > after]
            found = await self._records.picked(Beat, where.one_of("id", wanted), where.detail("story", story.key))
            if len(found) == len(wanted):
                return found[::-1]
            for erased in {*wanted} - {one.id for one in found}:
                ids.pop(erased, None)

    async def by_players(self, story: Story) -> list[Beat]:
        """The latest that people wrote, oldest first."""
        its = where.detail("story", story.key)
        beats = await self._records.of(Beat, its, server=story.server, persona="", limit=PLAYERS_BEATS)
        bots = {one.author.id for one in self._hearth.engine.scenes[story.room].events if one.author.is_other_bot}
        bots |= {one.account for one in beats if one.shown}
        return [one for one in reversed(beats) if one.account not in bots]

    async def _ids_of(self, story: Story) -> dict[int, None]:
        """No index finds a story's beats, so they are sought once, and from then on only among newer records."""
        if ids := self._ids.setdefault(story.key, {}):
            unread = where.is_a(Beat) & where.newer_than(next(reversed(ids)))
        else:
            unread = where.of_kind(Beat) & where.equal(server=story.server)
        ids.update(dict.fromkeys(await self._records.ids(unread, where.detail("story", story.key))))
        return ids

    async def flush(self) -> None:
        """Wait until all that was said so far is stored."""
        if self._waiting:  # shielded, since a write that is cut short could not tell whether it was stored
            await asyncio.shield(self._hearth.scheduler.soon(self._write()))

    def _heard(self, heard: Heard) -> None:
        if not heard.event.author.persona:  # a post counts once it is whole
            self._note(heard.event)

    def _posted(self, posted: Posted) -> None:
        for post in () if posted.reply.is_hidden else posted.posts:
            self._note(post, answering=posted.event)

    def _note(self, event: Event, answering: Event | None = None) -> None:
        room, author = event.room, event.author
        if not (story := self._stories.at(room.id)) or not self._hearth.choices.remembers(room.server):
            return
        if not (text := _text_of(event)):
            return
        account = "" if author.persona else author.id
        # A player who is away knows their own line and its answer, but not a post that they only cued.
        knowing = account, answering.author.id if answering and answering.kind == MESSAGE else ""
        beat = Beat(
            server=room.server,
            room=room.id,
            persona=author.persona or "",
            account=account,
            at=event.at,
            text=text,
            shown=_shown_by(event),
            story=story.key,
            seen_by=[key for key in self._hearth.casts.at(room).personas if story.has(key) or key == author.persona],
            missed_by=[one for one in story.away if one not in knowing],
            event=event.id,
            speaker=author.label,
            sources=[
                Source(event.id, account or None),
                *([Source(answering.id, answering.author.id)] if answering else []),
            ],
            echoes=event.echoes if author.persona else echoes_in(text, [Passage.of(event)]),
        )
        self._queue(partial(self._keep, story, beat, event))

    async def _keep(self, story: Story, beat: Beat, event: Event) -> None:
        its_own = where.made_from(event.id), where.detail("event", event.id)
        if beat.persona and (found := await self._records.picked(Beat, *its_own)):
            # Rerolled in place, and rewritten already. Its new words are only for those who were here both times.
            seen_by = [one for one in found[0].seen_by if one in beat.seen_by]
            missed_by = sorted({*found[0].missed_by, *beat.missed_by})
            await self._records.alter(
                where.equal(id=found[0].id), partial(replace, seen_by=seen_by, missed_by=missed_by)
            )
            await self._records.erase(where.made_from(event.id) & where.is_a(Witnessed) & ~where.is_a(Beat))
            self._changes.publish(LogChanged(story, has_lost=True))
        elif not self._hearth.privacy.access.erased(event):
            await self._records.keep(beat)
            self._changes.publish(LogChanged(story))

    def _unheard(self, unheard: Unheard) -> None:
        if not (story := self._stories.at(unheard.room)):
            return
        if unheard.why == "changed":
            self._changing.update(dict.fromkeys(unheard.events, unheard.room))
            for event in map(self._hearth.engine.scenes[unheard.room].find, unheard.events):
                if event and event.author.is_other_bot:
                    self._queue(partial(self._fill_in, event))
        elif unheard.events:
            self._queue(partial(self._take_out, story, unheard))

    async def _fill_in(self, old: Event) -> None:
        """A bot may post an empty answer to a command, and put the dice in afterwards."""
        if not (event := self._hearth.engine.scenes[old.room.id].find(old.id)):
            return
        if beats := await self._records.picked(Beat, where.made_from(event.id), where.detail("event", event.id)):
            await self._records.rewrite(replace(beats[0], text=_text_of(event), shown=_shown_by(event)))
        elif not _text_of(old):
            self._note(event)

    async def _take_out(self, story: Story, unheard: Unheard) -> None:
        for event_id in unheard.events:
            made = where.is_a(Witnessed) & where.made_from(event_id)
            if unheard.why == "reposted":  # an answer to the original now answers the repost
                made &= ~where.is_a(Beat) | where.detail("event", event_id)
            await self._records.erase(made)
        self._changes.publish(LogChanged(story, has_lost=True))

    def _erased(self, erased: Erased) -> None:
        if erased.account or erased.room or erased.server:
            self._queue(partial(self._follow, erased))
        for room_id in {self._changing.pop(event_id, "") for event_id in erased.events}:
            if story := self._stories.at(room_id):
                self._changes.publish(LogChanged(story, has_lost=True))

    async def _follow(self, erased: Erased) -> None:
        await self._stories.follow(erased)
        for story in () if erased.server else self._stories.going:
            self._changes.publish(LogChanged(story, has_lost=True))

    def _queue(self, write: Callable[[], Awaitable[None]]) -> None:
        if len(self._waiting) >= MAX_WAITING:
            log.warning("story.not_stored")
            return
        self._waiting.append(write)
        if len(self._waiting) == 1:
            self._hearth.scheduler.soon(self._write())

    async def _write(self) -> None:
        """In the order in which it happened. In an outage the rest wait."""
        scheduler = self._hearth.scheduler
        async with self._writing:
            while self._waiting:
                try:
                    await self._waiting[0]()
                except OutdatedError:
                    pass
                except Exception as error:
                    if is_outage(error):
                        scheduler.at(scheduler.clock.now() + RETRY_SECONDS, self._write)
                        return
                    log.exception("story.not_stored")
                self._waiting.popleft()


def _text_of(event: Event) -> str:
    return f"{event.text}\n{_shown_by(event)}".strip()


def _shown_by(event: Event) -> str:
    """A member's link previews and forwards are no part of the story."""
    if event.author.persona:
        return f"[🎲 {'; '.join(event.rolls)}]" if event.rolls else ""
    return "\n".join(one.text for one in event.shown) if event.author.is_other_bot else ""

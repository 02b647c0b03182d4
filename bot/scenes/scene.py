"""Keeping each room's window: taking events in, refilling it from the venue, and taking them out again."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import TypeVar

import structlog
from cachetools import FIFOCache, LRUCache

from bot.clock import MINUTE, deadline
from bot.errors import OutdatedError
from bot.events import OPENER, Event, Room, Shown
from bot.notifications import Notifier
from bot.personas import MAX_ROOMS
from bot.scenes.activity import Heard, Unheard
from bot.scenes.admission import Admission
from bot.scenes.openers import Openers
from bot.scenes.window import WIDE_WINDOW, WINDOW, Reasons, Scene
from bot.scenes.worries import Worries
from bot.scheduler import Scheduler
from bot.store import Retracted
from bot.store.posts import StoredPost
from bot.text.echoes import Passage
from bot.turns import Trace, Turn
from bot.venue import Venue, VenueError

__all__ = ["Scene", "Scenes", "Veil"]

log = structlog.get_logger()

T = TypeVar("T")

REMEMBERED_REPOSTS = 2000
LIVE_SECONDS = 60 * MINUTE  # a conversation is over after so long a silence
REFILL_SECONDS = 15  # a rate limit on reading history must not use up the turn
NEARLY_FULL = WIDE_WINDOW - 4

Veil = Callable[[Event, str], bool]
"""Whether the persona with this id may not know of an event. It is asked of every line, so it must not wait."""


class Scenes:
    def __init__(
        self,
        venue: Venue,
        admission: Admission,
        scheduler: Scheduler,
        retracted: Retracted,
        veils: Sequence[Veil] = (),
    ) -> None:
        self.admission = admission
        self.retracted = retracted
        self.worries = Worries()
        self.activity = Notifier()
        self.lively: set[str] = set()  # the rooms where a conversation was going on when the last run ended
        self._veils = veils
        self._venue = venue
        self._scheduler = scheduler
        self._openers = Openers(venue)
        self._scenes: LRUCache[str, Scene] = LRUCache(MAX_ROOMS)
        self._reasons = Reasons()
        self._reposts: FIFOCache[str, str] = FIFOCache(REMEMBERED_REPOSTS)  # by the id of the original

    def __getitem__(self, room_id: str) -> Scene:
        try:
            scene = self._scenes[room_id]
        except KeyError:
            scene = self._scenes[room_id] = Scene()
        if scene.version != self.retracted.version:  # when it is next needed, and not every window at each deletion
            scene.drop_echoes(self.retracted)
        return scene

    async def add(self, event: Event) -> Event | None:
        """Take in a live event. Return it with its quote sifted, or None if it may not be seen."""
        if not self.admission.admits(event) or self.retracted.is_deleted(event.id):  # a deletion can overtake it
            return None
        event = self.admission.as_seen(event)
        self[event.room.id].events.append(replace(event, quote=None) if event.quote else event)  # not yet sifted
        self.activity.publish(Heard(event))
        if event.room.id in self.lively:  # this may be a follow-up, which only the earlier lines can show
            await self.fill(event.room)
        return await self.with_quote(event) if event.reply_to else event

    async def update(self, event: Event) -> Event | None:
        """As `add`, for an edited event."""
        scene = self[event.room.id]
        self.activity.publish(Unheard(event.room.id, [event.id], "changed"))
        if opener := self._openers.forget(event.id):
            self.retracted.edit(event.id, Passage.of(opener).text, Passage.of(event).text)
        if old := scene.find(event.id):
            event = replace(event, author=old.author)  # a repost keeps the account that it was matched to
        is_admitted, event = self.admission.admits(event), self.admission.as_seen(event)
        if old:
            self.retracted.edit(event.id, Passage.of(old).text, Passage.of(event).text)
        if not is_admitted:
            scene.delete([event.id])
            return None
        if old:
            scene.put(replace(event, quote=None))
        return await self.with_quote(event) if event.reply_to else event

    def show(self, event: Event) -> bool:
        """Take in what an event now shows besides its words. Return whether that is news."""
        scene = self[event.room.id]
        event = self.admission.as_seen(event)
        if not (old := scene.find(event.id)) or old.author.persona or old.shown == event.shown:
            return False
        if old.author.is_other_bot:  # what a bot shows is what it says
            self.activity.publish(Unheard(event.room.id, [event.id], "changed"))
        scene.put(new := replace(old, shown=event.shown))
        if old.shown:
            self.retracted.edit(event.id, Passage.of(old).text, Passage.of(new).text)
        self.retracted.still_holds(event.id, Passage.of(new).text)
        return True

    def note(self, room_id: str, trace: Trace) -> None:
        self._reasons.add(room_id, self[room_id].traces, trace)

    def put(self, post: Event) -> None:
        """One of the cast's, or a later state of it."""
        if self.retracted.takes_post(post):
            self[post.room.id].remove([post.id])
        else:
            self[post.room.id].put(post)

    def delete(self, room_id: str, event_ids: Collection[str]) -> set[str]:
        """Return the ids whose words are gone. An original that a proxy deletes lives on in its repost."""
        gone = {event_id for event_id in event_ids if event_id not in self._reposts}
        if gone:
            gone |= {original for original, repost in self._reposts.items() if repost in gone}
            self[room_id].delete(gone)
            self.activity.publish(Unheard(room_id, gone, "changed"))
            self.worries.forget(events=gone)
            for event_id in gone:
                self._openers.forget(event_id)
        return gone

    async def with_quote(self, event: Event) -> Event:
        if quote := self[event.room.id].find(event.reply_to):
            return replace(event, quote=quote)
        if not event.quote:
            return event
        if seen := await self.sift([event.quote], quoted=not event.author.is_bot):
            return replace(event, quote=seen[0])
        (hidden,) = await self.admission.attribute([event.quote])
        return replace(event, quote=_emptied(hidden))

    async def sift(self, events: Sequence[Event], *, quoted: bool = False) -> list[Event]:
        """As the admission does, which cannot know of what is still on its way to the store."""
        return [event for event in await self.admission.sift(events, quoted=quoted) if not self._is_retracted(event)]

    def knows(self, persona: str, event: Event) -> bool:
        """Nothing is hidden from its own author."""
        return event.author.persona == persona or not any(veil(event, persona) for veil in self._veils)

    def known(self, persona: str, events: Iterable[Event]) -> list[Event]:
        return [event for event in events if self.knows(persona, event)]

    def as_known_to(self, turn: Turn, persona: str) -> Turn:
        """The turn without the quotes that the persona missed. Earlier events are then read as it knows them."""
        fragments = [
            replace(one, quote=_emptied(one.quote)) if one.quote and not self.knows(persona, one.quote) else one
            for one in turn.fragments
        ]
        return replace(turn, fragments=fragments, viewer=persona)

    def returns(self, turn: Turn, persona: str) -> set[str]:
        """The ids of the events that come just after some that the persona missed."""
        events = (*self[turn.room.id].before(turn.fragments), turn.said)
        return {after.id for before, after in pairwise(events) if not self.knows(persona, before)}

    def before(self, turn: Turn, count: int = WIDE_WINDOW) -> list[Event]:
        """The last events before the turn's own, for a prompt. The turn has then read them all."""
        return _read(self.leading_up_to(turn, count), turn)

    def history(self, turn: Turn, persona: str) -> list[Event]:
        """As `before`, for a persona's reply: all that it has not outgrown."""
        scene = self[turn.room.id]
        scene.widen()
        ahead = [one for one in scene.events if one.id not in scene.outgrown.get(persona, ())]
        if len(ahead) > NEARLY_FULL and len(self.known(persona, ahead)) < len(ahead):
            # What it missed fills the window too, which would slide on with each line and void the cache each time.
            scene.outgrow(persona, {one.id for one in ahead[:-WINDOW]})
        turn = turn if turn.viewer == persona else replace(turn, viewer=persona)
        earlier, outgrown = self.leading_up_to(turn, WIDE_WINDOW), scene.outgrown.get(persona, ())
        return _read((event for event in earlier if event.id not in outgrown or event.kind == OPENER), turn)

    def leading_up_to(self, turn: Turn, count: int) -> list[Event]:
        """The last events before the turn's own. With a whole window comes a thread's first, however old."""
        room, scene = turn.room, self[turn.room.id]
        earlier = scene.before(turn.fragments)
        if old := turn.retake and turn.retake.posts:  # a cued post answers no message, so it is still among them
            earlier = list(takewhile(lambda event: event.id != old[0].id, earlier))
        opener = (scene.find(room.id) or scene.opener) if room.parent else None
        if opener and all(one.id != opener.id for one in turn.fragments):
            earlier = [replace(opener, kind=OPENER), *(event for event in earlier if event.id != opener.id)]
        earlier = self.known(turn.viewer, earlier) if turn.viewer else earlier
        earlier = earlier if count >= WIDE_WINDOW else earlier[max(0, len(earlier) - count) :]
        return [event for event in earlier if not self._is_retracted(event)]

    def as_it_stands(self, turn: Turn) -> Turn:
        """The turn without the words that were taken back since it began. Raise OutdatedError if nothing is left."""
        scene, fragments = self[turn.room.id], []
        for old in turn.fragments:
            new = scene.find(old.id) if self._is_retracted(old) else old
            quote = _emptied(old.quote) if old.quote and self._is_retracted(old.quote) else old.quote
            fragments += [replace(new, quote=quote)] if new else []
        if not fragments:
            raise OutdatedError
        turn.reading.drop_lost()
        return replace(turn, fragments=fragments, attached="", images=())

    def supersede(self, original: Event, repost: Event) -> bool:
        """Let a proxy's repost stand for its original. Return whether that has been answered."""
        scene = self[repost.room.id]
        was_answered = any(original.id in one.events for one in scene.posts)
        was_deleted = self.retracted.is_deleted(original.id)
        was_hidden = was_answered and not was_deleted and not scene.find(original.id)
        if was_hidden or not self.admission.admits(repost):  # a refill could not tell whose it is
            self.hide(repost.room.server, repost.room.id, [repost.id])
        elif was_answered:
            self._scheduler.soon(self.admission.posts.hand_over(original.id, repost.id))
        scene.remove([original.id])
        self.activity.publish(Unheard(repost.room.id, [original.id], "reposted"))
        self._reposts[original.id] = repost.id
        return was_answered

    def drop_author(self, account: str) -> None:
        """Take somebody's events, with the answers to them and the echoes of them, out of every window."""
        self._openers.forget_author(account)
        self.worries.forget(account=account)
        for room_id in list(self._scenes):
            scene = self[room_id]
            if scene.opener and scene.opener.author.id == account:
                scene.opener = None
            if own := [event for event in scene.events if event.author.id == account]:
                self.retracted.delete(event.id for event in own)
                scene.delete({event.id for event in own})
                if reposts := [event.id for event in own if event.author.is_repost]:  # a refill cannot tell whose
                    self.hide(own[0].room.server, room_id, reposts)

    def drop_unseen(self, account: str) -> None:
        """Take a bot's lines out of the windows where it may no longer be seen."""
        for scene in list(self._scenes.values()):
            if gone := [one.id for one in scene.events if one.author.id == account and not self.admission.admits(one)]:
                scene.remove(gone)

    def erased_authors(self) -> set[str]:
        """Those who have erased their data, and whose words are still in a window."""
        earliest = ({one.author.id: one for one in reversed(scene.events)} for scene in list(self._scenes.values()))
        return {one.author.id for events in earliest for one in events.values() if self.admission.access.erased(one)}

    def hide(self, server: str, room_id: str, event_ids: Collection[str]) -> None:
        """Keep these, and the answers to them, out of every later prompt, in this run and the next."""
        self[room_id].remove(self[room_id].with_answers(event_ids))
        self._scheduler.soon(self.admission.hide(server, event_ids))
        self.activity.publish(Unheard(room_id, event_ids, "hidden"))

    def take_out(self, posts: Iterable[StoredPost]) -> None:
        """Those that the store has hidden."""
        for post in posts:
            if post.room in self._scenes:
                self[post.room].remove([post.id])

    async def fill(self, room: Room) -> None:
        """Fetch what was said before we began to listen. Only a room where somebody may speak is worth the call."""
        scene = self[room.id]
        if scene.refill or self._scheduler.clock.now() >= scene.retry_at:
            scene.refill = scene.refill or self._scheduler.soon(self._refill(room, scene))
            await self.wait_a_little(scene.refill)
        self.lively.discard(room.id)
        if room.parent:
            scene.opener = None if scene.find(room.id) else await self._opener(room)

    async def is_passing_by(self, room: Room, account: str, wiped: Sequence[Event] = ()) -> bool:
        """Whether others have been talking here lately, and this member has had no part in it."""
        await self.fill(room)
        events = sorted([*wiped, *self[room.id].events], key=lambda one: one.at)
        said, now = [one for one in events if not one.author.is_bot], self._scheduler.clock.now()
        if not said or now - said[-1].at > LIVE_SECONDS:
            return False
        return all(one.author.id != account or said[-1].at - one.at > LIVE_SECONDS for one in said)

    async def wait_a_little(self, reading: asyncio.Task[None]) -> None:
        """For something that is being read from the venue. If that is slow it goes on, for a later turn."""
        if not reading.done():
            await self._unless_slow(asyncio.shield(reading))

    async def _unless_slow(self, reading: Awaitable[T]) -> T | None:
        with suppress(TimeoutError):
            async with deadline(self._scheduler.clock, self._scheduler.clock.now() + REFILL_SECONDS):
                return await reading
        return None

    def note_return(self) -> set[str]:
        """Deletions may have been missed. Return the rooms whose windows may hold them."""
        self._openers = Openers(self._venue)
        return set(self._scenes)

    async def _opener(self, room: Room) -> Event | None:
        """Sifted for each turn, since it may be hidden from another room."""
        if not (opener := await self._unless_slow(self._openers.of(room))):
            return None
        self.retracted.still_holds(opener.id, Passage.of(opener).text)
        return next(iter(await self.sift([opener])), None)

    async def _refill(self, room: Room, scene: Scene) -> None:
        if (space := WINDOW - len(scene.events)) <= 0:
            return
        try:
            history = await self._venue.history(room, limit=space, before=scene.events[0].id if scene.events else None)
        except VenueError as error:
            log.warning("history.unavailable", room=room.id, cause=str(error))
            # The next turn tries again. After that it is likely a missing permission, and Discord bans for too many.
            scene.refill, scene.retry_at = None, self._scheduler.clock.now() + (MINUTE if scene.retry_at else 0)
            return
        seen = await self.sift(history)
        earlier = [event for event in seen if event.id not in scene.removed and not scene.find(event.id)]
        scene.events = deque([*earlier, *scene.events], scene.events.maxlen)

    def _is_retracted(self, event: Event) -> bool:
        return self.retracted.takes_post(event) if event.author.persona else self.retracted.takes(Passage.of(event))


def _read(events: Iterable[Event], turn: Turn) -> list[Event]:
    earlier = [_with_files(event, turn) for event in events]
    turn.reading.add_events(filter(None, (*earlier, turn.said.quote, *turn.fragments)))
    return earlier


def _with_files(event: Event, turn: Turn) -> Event:
    """With the text of those that the turn has opened. Those of the message that it replies to come with the turn."""
    if not event.attachments or event.id == turn.said.reply_to:
        return event
    texts = (
        Shown("contents of the file", text)
        for file in event.attachments
        if isinstance(text := turn.opened.get(file), str)
    )
    return replace(event, shown=(*event.shown, *texts))


def _emptied(quote: Event) -> Event | None:
    """Of a quote that may not be seen, it still counts that it is a persona's."""
    return replace(quote, text="", attachments=(), shown=(), echoes=frozenset()) if quote.author.persona else None

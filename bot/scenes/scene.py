"""Keeping each room's window: taking events in, changing them, and taking them out again."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from cachetools import FIFOCache

from bot.clock import MINUTE
from bot.events import Event, Room
from bot.notifications import Notifier
from bot.scenes.activity import Heard, Unheard
from bot.scenes.admission import Admission
from bot.scenes.openers import Openers
from bot.scenes.refills import Refills
from bot.scenes.sight import Sight, Veil, emptied
from bot.scenes.window import WINDOW, Reasons, Scene
from bot.scenes.worries import Worries
from bot.scheduler import Scheduler
from bot.store import Retracted
from bot.store.posts import StoredPost
from bot.text.echoes import Passage
from bot.turns import Trace
from bot.venue import Venue

__all__ = ["WINDOW", "Scene", "Scenes"]  # as first released

REMEMBERED_REPOSTS = 2000
LIVE_SECONDS = 60 * MINUTE  # a conversation is over after so long a silence


class Scenes(Sight):
    """The recent events of every room, as each persona may see them."""

    def __init__(
        self, venue: Venue, admission: Admission, scheduler: Scheduler, retracted: Retracted, veils: Sequence[Veil]
    ) -> None:
        super().__init__(retracted, veils)
        self.admission = admission
        self.worries = Worries()
        self.activity = Notifier()
        self.lively: set[str] = set()  # the rooms where a conversation was going on when the last run ended
        self._scheduler = scheduler
        self._openers = Openers(venue)
        self._refills = Refills(venue, self._openers, scheduler, retracted, self.sift)
        self._reasons = Reasons()
        self._reposts: FIFOCache[str, str] = FIFOCache(REMEMBERED_REPOSTS)  # by the id of the original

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
        return replace(event, quote=emptied(hidden))

    async def sift(self, events: Sequence[Event], *, quoted: bool = False) -> list[Event]:
        """As the admission does, which cannot know of what is still on its way to the store."""
        return [event for event in await self.admission.sift(events, quoted=quoted) if not self._is_retracted(event)]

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
        await self._refills.fill(room, self[room.id])
        self.lively.discard(room.id)

    async def is_passing_by(self, room: Room, account: str, wiped: Sequence[Event] = ()) -> bool:
        """Whether others have been talking here lately, and this member has had no part in it."""
        await self.fill(room)
        events = sorted([*wiped, *self[room.id].events], key=lambda one: one.at)
        said, now = [one for one in events if not one.author.is_bot], self._scheduler.clock.now()
        if not said or now - said[-1].at > LIVE_SECONDS:
            return False
        return all(one.author.id != account or said[-1].at - one.at > LIVE_SECONDS for one in said)

    def note_return(self) -> set[str]:
        """Deletions may have been missed. Return the rooms whose windows may hold them."""
        self._openers.forget_all()
        return set(self._scenes)

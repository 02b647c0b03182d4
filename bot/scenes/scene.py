"""Each room's window of recent events. It lives in memory only, and is refilled from the venue."""

import asyncio
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import replace

import structlog
from cachetools import LRUCache

from bot.events import Event, Room
from bot.personas import MAX_ROOMS
from bot.scenes.admission import Admission
from bot.scheduler import Scheduler
from bot.turns.trace import Trace, Verdict
from bot.venue import Venue, VenueError

log = structlog.get_logger()

WINDOW = 50


class Scene:
    __slots__ = ("events", "refill", "removed", "traces")

    def __init__(self) -> None:
        self.events: deque[Event] = deque(maxlen=WINDOW)
        self.traces: deque[Trace] = deque(maxlen=WINDOW)
        self.removed: tuple[str, ...] = ()  # the latest, which a refill under way might bring back
        self.refill: asyncio.Task[None] | None = None

    def find(self, event_id: str | None) -> Event | None:
        return next((event for event in reversed(self.events) if event.id == event_id), None)

    def before(self, fragments: Sequence[Event]) -> list[Event]:
        """What led up to these: earlier events, and whatever the cast has said since about earlier events."""
        own = {fragment.id for fragment in fragments}
        events = list(self.events)
        if len(own) == 1 and events and events[-1].id in own:
            return events[:-1]
        end = next((index for index, event in enumerate(events) if event.id == fragments[-1].id), None)
        if end is None:
            end = sum(event.at <= fragments[-1].at for event in events)
        later = own.union(event.id for event in events[end:])
        since = (event for event in events[end:] if event.author.persona and event.reply_to not in later)
        return [event for event in (*events[:end], *since) if event.id not in own]

    def put(self, event: Event) -> None:
        """In place of the event with its id, or else last."""
        if old := self.find(event.id):
            self.events[self.events.index(old)] = event
        else:
            self.events.append(event)

    def with_answers(self, event_ids: Collection[str]) -> set[str]:
        return {*event_ids, *(one.id for one in self.events if one.author.persona and one.reply_to in event_ids)}

    def remove(self, event_ids: Collection[str]) -> None:
        self.removed = (*self.removed, *event_ids)[-WINDOW:]
        self.events = deque((event for event in self.events if event.id not in event_ids), WINDOW)

    def delete(self, event_ids: Collection[str]) -> None:
        """The reasons go too, since the gate's can repeat what was said."""
        self.remove(event_ids)
        self.traces = deque((one for one in self.traces if not any(key in event_ids for key in one.events)), WINDOW)
        for trace in self.traces:
            trace.posts = tuple(post_id for post_id in trace.posts if post_id not in event_ids)


class Scenes:
    def __init__(self, venue: Venue, admission: Admission, scheduler: Scheduler, lively: Collection[str]) -> None:
        """`lively` are the rooms where a conversation was going on when the last run ended."""
        self.admission = admission
        self._venue = venue
        self._scheduler = scheduler
        self._lively = set(lively)
        self._scenes: LRUCache[str, Scene] = LRUCache(MAX_ROOMS)

    def __getitem__(self, room_id: str) -> Scene:
        try:
            return self._scenes[room_id]
        except KeyError:
            return self._scenes.setdefault(room_id, Scene())

    async def add(self, event: Event) -> Event | None:
        """Take in a live event. Return it with its quote sifted, or None if it may not be seen."""
        if not self.admission.admits(event):
            return None
        self[event.room.id].events.append(replace(event, quote=None) if event.quote else event)  # not yet sifted
        if event.room.id in self._lively:  # this may be a follow-up, which only the earlier lines can show
            await self.fill(event.room)
        return await self.with_quote(event) if event.reply_to else event

    async def update(self, event: Event) -> Event | None:
        """As `add`, for an edited event."""
        scene = self[event.room.id]
        if old := scene.find(event.id):
            event = replace(event, author=old.author)  # a repost keeps the account that it was matched to
        if not self.admission.admits(event):
            scene.remove([event.id])
            return None
        if old:
            scene.put(replace(event, quote=None))
        return await self.with_quote(event) if event.reply_to else event

    async def with_quote(self, event: Event) -> Event:
        if quote := self[event.room.id].find(event.reply_to):
            return replace(event, quote=quote)
        if not event.quote:
            return event
        if seen := await self.admission.sift([event.quote]):
            return replace(event, quote=seen[0])
        (hidden,) = await self.admission.attribute([event.quote])  # that it answers a persona still counts
        return replace(event, quote=replace(hidden, text="", attachments=()) if hidden.author.persona else None)

    def supersede(self, original: Event, repost: Event) -> bool:
        """Let a proxy's repost stand for its original. Return whether that is being answered, or has been."""
        scene = self[repost.room.id]
        traces = [trace for trace in scene.traces if original.id in trace.events and not trace.mishap]
        was_answered_and_hidden = any(trace.posts for trace in traces) and not scene.find(original.id)
        if was_answered_and_hidden or not self.admission.admits(repost):  # a refill could not tell whose it is
            self.hide(repost.room.server, repost.room.id, [repost.id])
        scene.remove([original.id])
        return any(trace.who(Verdict.SPEAK) or trace.who(Verdict.ASK) for trace in traces)

    def drop_author(self, account: str) -> None:
        """Take somebody's events, and the answers to them, out of every window."""
        for scene in self._scenes.values():
            if own := [event for event in scene.events if event.author.id == account]:
                scene.delete(scene.with_answers({event.id for event in own}))
                if reposts := [event.id for event in own if event.author.character]:  # a refill cannot tell whose
                    self.hide(own[0].room.server, own[0].room.id, reposts)

    def hide(self, server: str, room_id: str, event_ids: Collection[str]) -> None:
        """Keep these, and the answers to them, out of every later prompt, in this run and the next."""
        self[room_id].remove(self[room_id].with_answers(event_ids))
        self._scheduler.soon(self.admission.hide(server, event_ids))

    async def fill(self, room: Room) -> None:
        """Fetch what was said before we began to listen. Only a room where somebody may speak is worth the call."""
        scene = self[room.id]
        scene.refill = scene.refill or self._scheduler.soon(self._refill(room, scene))
        await asyncio.shield(scene.refill)
        self._lively.discard(room.id)

    async def _refill(self, room: Room, scene: Scene) -> None:
        if not (space := WINDOW - len(scene.events)):
            return
        try:
            history = await self._venue.history(room, limit=space, before=scene.events[0].id if scene.events else None)
        except VenueError as error:
            log.warning("history.unavailable", room=room.id, cause=str(error))
            return
        seen = await self.admission.sift(history)
        earlier = [event for event in seen if event.id not in scene.removed and not scene.find(event.id)]
        scene.events = deque([*earlier, *scene.events], WINDOW)

"""Who was present in each room, and when. By this a persona is kept from what it missed.

It goes by time and not by beats, since a window that is refilled holds lines that the bot never heard. It holds no
words, and outlasts its story as the messages do.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from bot.api import Event, Hearth, Kind, Posted
from bot.stories.kinds import Story

SKEW = 10  # seconds by which the venue's clock may be behind ours


@dataclass(frozen=True, kw_only=True)
class Company(Kind):
    """Who is in a room from now on."""

    needs_source = False

    kind: str = "company"
    persona: str = ""
    account: str = ""
    text: str = ""
    present: Sequence[str] | None = None  # the ids of personas; None is everybody
    after: Sequence[str] = ()  # the ids of events that came first, though two clocks could not show that


@dataclass(frozen=True, kw_only=True)
class Retelling(Kind):
    """Who was there when a reroll gave old posts new words."""

    needs_source = False

    kind: str = "retelling"
    persona: str = ""
    account: str = ""
    text: str = ""
    posts: Sequence[str]
    present: Sequence[str] | None = None


class Presence:
    def __init__(self, hearth: Hearth) -> None:
        self._hearth = hearth
        self._changes: defaultdict[str, list[Company]] = defaultdict(list)  # by room, oldest first
        self._retold: dict[str, Sequence[str] | None] = {}  # by post, who was present

    async def load(self) -> None:
        for company in reversed(await self._hearth.records.of(Company)):
            self._changes[company.room].append(company)
        for retelling in reversed(await self._hearth.records.of(Retelling)):
            self._retold.update(dict.fromkeys(retelling.posts, retelling.present))

    def missed(self, event: Event, persona: str) -> bool:
        """A veil. A thread that grew from a message has that message's id, which stands in the channel."""
        if (present := self._retold.get(event.id)) is not None and persona not in present:
            return True
        room = event.room
        places = (room.id, room.parent) if room.parent and event.id == room.id else (room.id,)
        return any(place in self._changes and self._was_away(place, event, persona) for place in places)

    async def follow(self, old: Story, new: Story) -> None:
        if old.room != new.room:
            await self._note(old, None)
        is_open = new.present is None or new.ended_at is not None
        await self._note(new, None if is_open else new.with_narrator(new.present or ()))

    def note_retelling(self, posted: Posted) -> None:
        hearth, room = self._hearth, posted.event.room
        if not (changes := self._changes.get(room.id)):
            return
        old, present = hearth.engine.turns.retaken(room.id), changes[-1].present
        if posts := [one.id for one in posted.posts if one.id in old and self._retold.get(one.id) != present]:
            self._retold.update(dict.fromkeys(posts, present))
            now = hearth.scheduler.clock.now()
            retelling = Retelling(server=room.server, room=room.id, at=now, posts=posts, present=present)
            hearth.scheduler.soon(hearth.records.keep(retelling))

    def _was_away(self, room_id: str, event: Event, persona: str) -> bool:
        changes = self._changes[room_id]
        for index in reversed(range(bisect_right(changes, event.at, key=lambda one: one.at))):
            if event.id not in (company := changes[index]).after:
                return company.present is not None and persona not in company.present
        return False

    async def _note(self, story: Story, present: list[str] | None) -> None:
        hearth, earlier = self._hearth, self._changes.get(story.room)
        if present == (earlier[-1].present if earlier else None):
            return
        if room := hearth.venue.room(story.room):
            await hearth.engine.scenes.fill(room)
        events, last = hearth.engine.scenes[story.room].events, earlier[-1].at if earlier else 0
        # The earliest that the venue's clock can say. Members' lines bear its times, and our posts may bear ours.
        at = max(hearth.scheduler.clock.now() - SKEW, last, *(one.at for one in events if not one.author.persona))
        after = [event.id for event in events if event.at >= at]
        if earlier and last + SKEW >= at:  # a wipe may have emptied the window since
            after = sorted({*after, *earlier[-1].after})
        company = Company(server=story.server, room=story.room, at=at, present=present, after=after)
        kept = await hearth.records.keep(company)
        self._changes[story.room] += kept

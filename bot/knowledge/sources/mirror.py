"""Making a followed document's passages match its channel as it is now. Only what differs is written."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from hashlib import sha256
from math import inf

from bot.api import Archive, OutdatedError, Records, Room, Scenes, Source, Stretch, VenueDownError, where
from bot.knowledge.kinds import Document, Excerpt, Passage
from bot.knowledge.shelf import Shelf
from bot.knowledge.sources.messages import Excerpting, admitted

MAX_MESSAGES, MAX_THREADS, MAX_IN_THREAD = 2000, 300, 200  # the latest; a thread followed by itself has the first
PAGE = 100  # what one call gives, and so how far back a change is first looked for

# Beside its messages, a passage names these as sources, by which it is found again: its room, that room's parent, and
# its version, which is its message's time with a checksum.
_ROOM, _UNDER, _VERSION = "room:", "under:", "version:"


@dataclass
class Tally:
    """What a reading has come across so far."""

    messages: int = 0
    left_out: Counter[str] = field(default_factory=Counter)  # by cause
    is_cut_off: bool = False


@dataclass
class Mirror:
    archive: Archive
    link_to: Callable[[Room, str], str]
    shelf: Shelf
    records: Records
    scenes: Scenes
    _one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)  # which also leaves most calls to chat

    async def whole(self, document: Document, channel: Room, progress: Callable[[Tally], object] = bool) -> Tally:
        """The channel and its open threads. May raise VenueError."""
        tally, before = Tally(), await self._marks(_ROOM, _all_of(document))
        threads, failure = await self.archive.threads(channel, MAX_THREADS + 1)
        tally.left_out["threads"] = len(threads[MAX_THREADS:])
        rooms = [channel, *threads[:MAX_THREADS]]
        for room in rooms:
            if not await self._stands(document):
                break
            await self.room(document, room, tally=tally)
            progress(tally)
        if isinstance(failure, VenueDownError):
            raise failure  # so that the rest is soon tried again
        if failure:  # a thread that was not listed may well still be there
            tally.left_out["archived"] = 1
        else:
            await self._erase(document, before - {_ROOM + room.id for room in rooms})
        return tally

    async def room(self, document: Document, room: Room, since: float = 0, tally: Tally | None = None) -> None:
        """One room, back to that time at least. May raise VenueError."""
        is_followed_itself, only_pins = room.id == document.address, document.origin == "pins"
        if room.audience.sealed and room.parent and not is_followed_itself:
            return
        most = MAX_MESSAGES if is_followed_itself else MAX_IN_THREAD
        since = 0 if only_pins else since  # they come in the order of their pinning
        async with self._one_at_a_time:
            stretch = await self.archive.latest(room, PAGE if since else most, only_pins=only_pins)
            began = _start_of(stretch) if since else 0
            if began > since:
                stretch, began = await self.archive.latest(room, most, only_pins=only_pins), 0
            kept = await self._match(document, room, stretch, began)
        if tally:
            tally.messages += len(stretch.messages)
            tally.left_out["earlier" if is_followed_itself else "long_threads"] += not stretch.is_whole
            tally.left_out["files"] += sum(len(one.event.attachments) for one in stretch.messages)
            counted = stretch.messages[0 if stretch.is_whole else 1 :]
            tally.left_out["messages"] += sum(one.event.id not in kept for one in counted)

    async def empty(self, document: Document) -> None:
        await self.records.erase(_all_of(document))

    async def drop_room(self, room_id: str) -> None:
        """With its threads, from every document."""
        async with self._one_at_a_time:
            await self.records.take_back(events=[_ROOM + room_id, _UNDER + room_id])

    async def _match(self, document: Document, room: Room, stretch: Stretch, began: float) -> set[str]:
        """Return the ids of the messages that are kept. It goes round again if any was taken back meanwhile."""
        here, events = _of(document) & where.made_from(_ROOM + room.id), await admitted(self.scenes, stretch)
        while True:
            excerpting = Excerpting(room, stretch, events, self.link_to, document.origin == "pins")
            wanted = await asyncio.to_thread(_by_version, excerpting, document)
            stored = await self._marks(_VERSION, here)
            await self._erase(document, [one for one in stored - wanted.keys() if _time_of(one) >= began])
            failure = None
            try:
                if new := [passage for version, passage in wanted.items() if version not in stored]:
                    await self.shelf.extend(document, new)
            except OutdatedError as error:
                failure = error
            if new and not await self._stands(document):
                await self.shelf.remove(document)
                return set()
            if (now := await admitted(self.scenes, stretch)).keys() != events.keys():
                events = now
            elif failure:
                raise failure
            else:
                return {source.event for passage in wanted.values() for source in passage.sources if source.event}

    async def _stands(self, document: Document) -> bool:
        return any(one.edition == document.edition for one in await self.shelf.documents(document.server))

    async def _marks(self, prefix: str, condition: where.Condition) -> set[str]:
        return {one for one in await self.records.events_behind(condition) if one.startswith(prefix)}

    async def _erase(self, document: Document, marks: Collection[str]) -> None:
        if marks:
            await self.records.erase(_of(document) & where.drawn_from(events=marks))


def _of(document: Document) -> where.Condition:
    """Only a filter, so that beside a mark it is the mark's index that is used."""
    return where.is_a(Excerpt) & where.detail("edition", document.edition)


def _all_of(document: Document) -> where.Condition:
    return where.equal(server=document.server) & _of(document)


def _start_of(stretch: Stretch) -> float:
    """From when on it tells the whole truth about its room."""
    if stretch.is_whole:
        return 0
    first = stretch.messages[0].event.at if stretch.messages else inf
    return next((one.event.at for one in stretch.messages if one.event.at > first), inf)


def _by_version(excerpting: Excerpting, document: Document) -> dict[str, Passage]:
    room, found = excerpting.room, {}
    # What is filed in a thread goes with it, and so would all else that names the same parent as a source.
    parent = None if document.room == room.id else room.parent
    places = [_ROOM + room.id, *([_UNDER + parent] if parent else [])]
    for event, passage in excerpting.passages():
        version = f"{_VERSION}{event.at}:{sha256(ascii(passage).encode()).hexdigest()[:16]}"
        marks = (Source(mark, None) for mark in (*places, version))
        found[version] = replace(passage, sources=(*passage.sources, *marks))
    return found


def _time_of(version: str) -> float:
    return float(version.split(":")[1])

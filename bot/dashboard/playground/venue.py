"""The playground as a venue: each room is a transcript, kept in memory for a page to show."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from itertools import count
from math import inf

from bot.api import (
    Attachment,
    Author,
    Button,
    Clock,
    Erased,
    Event,
    Face,
    File,
    Notification,
    Post,
    Posted,
    Room,
    VenueError,
)
from bot.dashboard.playground.members import MANAGER, ROOMS, SERVER, Player
from bot.notifications import Notifier

MAX_LINES, MAX_FILE_BYTES = 200, 50_000_000  # in each room
BOT = Author(id=f"{SERVER}-bot", name="Hearthside", is_bot=True)
INBOX = "inbox"  # stands for a room: it holds the bot's direct messages, to whomever


@dataclass(frozen=True, slots=True)
class Changed(Notification):
    """A room's transcript has changed, or whether somebody is writing there."""

    room: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    id: str
    at: float
    author: Author  # a bot, under the face's name, for all that the cast posts
    text: str
    face: Face | None = None  # None for a member's line, and for a notice
    reply_to: str | None = None
    footnote: str = ""
    files: tuple[File, ...] = ()  # each is served at /rooms/{room}/playground/files/{id}/{its index}
    buttons: tuple[Button, ...] = ()  # the composer presses any `<button data-press="its command">` on the page
    reactions: tuple[str, ...] = ()
    is_small_print: bool = False
    to: str | None = None  # the account that it answers, or is sent to; it goes when their data does


class Playground:
    max_length = 2000  # as on Discord, so that a long reply is split as it would be there
    seconds_between_edits = 0.25

    def __init__(self, clock: Clock) -> None:
        self.changes = Notifier()
        self.is_ready = False  # the models have loaded
        self.unheard = deque[Event]()  # what was typed before that
        self._clock = clock
        self._lines = defaultdict[str, dict[str, Line]](dict)
        self._writers = Counter[str]()
        self._ids = count(time.time_ns() // 1000)  # so that no two runs share an id

    def transcript(self, room_id: str) -> list[Line]:
        """As the lines stand now, oldest first."""
        return list(self._lines.get(room_id, {}).values())

    def is_typing(self, room_id: str) -> bool:
        return self._writers[room_id] > 0

    def write(self, room: Room, author: Author, text: str) -> Event:
        """Add a member's line, which the engine has yet to hear."""
        self._put(room.id, line := Line(id=str(next(self._ids)), at=self._clock.now(), author=author, text=text))
        return _event(room, line)

    def note_answer(self, posted: Posted) -> None:
        lines = self._lines[posted.event.room.id]
        for post in posted.posts:
            if post.id in lines:
                lines[post.id] = replace(lines[post.id], to=posted.event.author.id)

    def erase(self, erased: Erased) -> None:
        """Its `events` may only have been edited, and the engine edits or deletes its own posts itself."""
        for room_id in list(self._lines):
            if room_id == erased.room or erased.server == SERVER:
                self._remove(room_id, lambda _: True)
            elif erased.account:
                self._remove(room_id, lambda line: erased.account in (line.author.id, line.to))

    async def member(self, server: str, account: str, *, max_age: float = 0) -> Player | None:
        """Only the manager signs in."""
        return Player(MANAGER) if (server, account) == (SERVER, MANAGER.id) else None

    def serves(self, server: str) -> bool:
        return server == SERVER

    def room(self, room_id: str) -> Room | None:
        return ROOMS.get(room_id)

    @asynccontextmanager
    async def typing(self, room: Room) -> AsyncIterator[None]:
        self._writers[room.id] += 1
        self.changes.publish(Changed(room.id))
        try:
            yield
        finally:
            self._writers[room.id] -= 1
            self.changes.publish(Changed(room.id))

    async def post(self, room: Room, post: Post) -> str:
        self._put(room.id, line := _line(str(next(self._ids)), self._clock.now(), post))
        return line.id

    async def edit(self, room: Room, post_id: str, post: Post) -> None:
        old = self._find(room, post_id)
        new = _line(post_id, old.at, post)
        self._put(room.id, replace(new, files=new.files or old.files, reactions=old.reactions, to=old.to))

    async def delete(self, room: Room, post_id: str) -> None:
        self._remove(room.id, lambda line: line.id == post_id)

    async def react(self, room: Room, event_id: str, emoji: str) -> None:
        if emoji not in (line := self._find(room, event_id)).reactions:
            self._put(room.id, replace(line, reactions=(*line.reactions, emoji)))

    async def history(self, room: Room, *, limit: int, before: str | None = None) -> list[Event]:
        end = int(before) if before and before.isdecimal() else inf  # an event need not be a line
        unheard = {event.id for event in self.unheard}  # or a window would get them twice
        earlier = [line for line in self.transcript(room.id) if int(line.id) < end and line.id not in unheard]
        return [_event(room, line) for line in earlier[max(0, len(earlier) - limit) :]]

    async def message(self, room: Room, event_id: str) -> Event | None:
        line = self._lines[room.id].get(event_id)
        return _event(room, line) if line else None

    def link_to(self, room: Room, event_id: str) -> str:
        return f"/rooms/{room.id}/live#line-{event_id}"

    async def read(self, attachment: Attachment) -> bytes:
        raise VenueError("a file in the playground comes with its bytes")

    async def dm(self, account: str, post: Post) -> None:
        self._put(INBOX, replace(_line(str(next(self._ids)), self._clock.now(), post), to=account))

    def _find(self, room: Room, line_id: str) -> Line:
        if not (line := self._lines[room.id].get(line_id)):
            raise VenueError("that message is gone")
        return line

    def _put(self, room_id: str, line: Line) -> None:
        lines = self._lines[room_id]
        lines[line.id] = line
        while len(lines) > MAX_LINES or (line.files and len(lines) > 1 and _bytes_in(lines) > MAX_FILE_BYTES):
            del lines[next(iter(lines))]
        self.changes.publish(Changed(room_id))

    def _remove(self, room_id: str, goes: Callable[[Line], bool]) -> None:
        self._lines[room_id] = {line.id: line for line in self.transcript(room_id) if not goes(line)}
        self.changes.publish(Changed(room_id))


def _line(line_id: str, at: float, post: Post) -> Line:
    return Line(
        id=line_id,
        at=at,
        author=replace(BOT, name=post.face.name) if post.face else BOT,
        text=post.text,
        face=post.face,
        reply_to=post.reply_to,
        footnote=post.footnote,
        files=post.files,
        buttons=post.buttons,
        is_small_print=post.is_small_print,
    )


def _event(room: Room, line: Line) -> Event:
    text = "" if line.is_small_print else line.text  # nobody in the scene said it
    return Event(id=line.id, room=room, author=line.author, at=line.at, text=text, reply_to=line.reply_to)


def _bytes_in(lines: dict[str, Line]) -> int:
    return sum(len(file.data) for line in lines.values() for file in line.files)

"""The way out of the engine, which each front end implements."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from bot.events import Attachment, Event, Room


class VenueError(Exception):
    """The front end could not do it: the room is gone, a permission is missing, or the service is down."""


class VenueDownError(VenueError):
    """The service failed or did not answer. It may have done what was asked all the same, and may well work later."""


@dataclass(frozen=True, slots=True)
class Face:
    """The name and picture under which a post appears."""

    name: str
    avatar: str | None = None  # a web address, or what `bot.personas.pictures` can read


@dataclass(frozen=True, slots=True)
class File:
    """A file to send with a post or an answer."""

    name: str
    data: bytes


@dataclass(frozen=True, slots=True)
class Button:
    """A button under a post or an answer, which runs a command."""

    label: str
    command: str  # run for whoever presses it, as if they had typed it: "trait undo change=12"


@dataclass(frozen=True, slots=True, kw_only=True)
class Post:
    """What the bot asks a venue to show."""

    text: str
    face: Face | None = None  # None is the bot's own voice, for notices
    reply_to: str | None = None  # set only where readers could not otherwise tell what is being answered
    files: tuple[File, ...] = ()
    buttons: tuple[Button, ...] = ()
    footnote: str = ""  # one line of small print under the text; it counts towards `max_length`
    ping: str | None = None  # the one account that it may notify
    is_small_print: bool = False


class Venue(Protocol):
    """What a front end gives the engine, so that it can read rooms and post in them.

    Any of the coroutines may raise VenueError.
    """

    max_length: int  # of a post's text
    seconds_between_edits: float  # of one post; 0 where an edit cannot replace what was shown

    def serves(self, server: str) -> bool:
        """Whether that server is this front end's, and not that of another which shares the database."""

    def room(self, room_id: str) -> Room | None:
        """The room as it is now, or None if it is gone or unknown."""

    def typing(self, room: Room) -> AbstractAsyncContextManager[object]:
        """Show that somebody is writing. Entering neither waits nor fails."""

    async def post(self, room: Room, post: Post) -> str:
        """Return the new post's id."""

    async def edit(self, room: Room, post_id: str, post: Post) -> None: ...

    async def delete(self, room: Room, post_id: str) -> None:
        """Remove one of our posts. One that is already gone is no error."""

    async def react(self, room: Room, event_id: str, emoji: str) -> None: ...

    async def history(self, room: Room, *, limit: int, before: str | None = None) -> list[Event]:
        """The latest events, oldest first. Our own posts come as a bot's."""

    async def read(self, attachment: Attachment) -> bytes: ...

    async def dm(self, account: str, post: Post) -> None: ...


async def bytes_of(file: Attachment, venue: Venue) -> bytes:
    """An attachment's contents, fetched through the venue if it does not hold them."""
    return await venue.read(file) if file.data is None else file.data


@runtime_checkable
class FindsMessages(Protocol):
    """What a venue may add, so that a message can be corrected or kept after it has left the window."""

    async def message(self, room: Room, event_id: str) -> Event | None:
        """As `history` would give it, or None if the room has no such message. May raise VenueError."""

    def link_to(self, room: Room, event_id: str) -> str: ...

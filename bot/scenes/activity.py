"""For whoever keeps a copy of a room: word that it has changed, and a way to read it again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from bot.events import Event, Room
from bot.notifications import Notification
from bot.venue import FindsMessages, VenueError


@dataclass(frozen=True, slots=True)
class RoomChanged(Notification):
    """A room's messages, pins or title have changed.

    It holds no words, so it is told of every room and author, whether or not the cast listens to them.
    """

    room: str
    parent: str | None
    what: Literal["message", "deletion", "pins", "title"]
    since: float = 0  # no earlier message is affected


@dataclass(frozen=True, slots=True)
class Connected(Notification):
    """The front end has started or come back, and anything may have changed meanwhile."""


class Written(NamedTuple):
    """A message from a room's archive, and whether it is official."""

    event: Event
    is_official: bool  # by the staff; or by a bot, if it is pinned or where only the staff can write
    edited_at: float = 0


class Threads(NamedTuple):
    rooms: Sequence[Room] = ()  # the liveliest first
    failure: VenueError | None = None  # why the archived ones are missing


@dataclass(frozen=True, slots=True)
class Stretch:
    """A room's latest messages, as its archive gives them.

    They have not passed the admission.
    """

    messages: Sequence[Written] = ()  # oldest first
    is_whole: bool = True  # there are no earlier ones
    opener: Written | None = None  # of a thread; its room is the parent, if that is where it stands


class Archive(Protocol):
    """Reads a room's past messages in full.

    Any of the coroutines may raise VenueError.
    """

    async def look_up(self, server: str, room_id: str) -> Room | None:
        """As `Venue.room`, for archived threads too. None if that server certainly has no such room."""

    async def may_read_back(self, room: Room, account: str) -> bool: ...

    async def threads(self, room: Room, limit: int) -> Threads:
        """Those that are open to all of the room's readers, archived or not."""

    async def latest(self, room: Room, limit: int, *, only_pins: bool = False) -> Stretch: ...


@runtime_checkable
class HasArchive(FindsMessages, Protocol):
    """A venue whose rooms can be read again in full.

    To keep a copy of a room, subscribe to RoomChanged and Connected on `hearth.activity`. Read the room from the
    `archive`, and pass its events through `hearth.engine.scenes.admission.sift`.
    """

    @property
    def archive(self) -> Archive: ...


@dataclass(frozen=True, slots=True)
class Heard(Notification):
    """A message has entered its room's window, whether or not anybody will answer it."""

    event: Event


@dataclass(frozen=True, slots=True)
class Unheard(Notification):
    """Messages have left a room's window, or have changed in it.

    These no longer stand in a window as they did. `Erased` follows an edit or a deletion, once the store knows.
    """

    room: str
    events: Collection[str]
    why: Literal["changed", "hidden", "reposted"]  # the answers to what is hidden are hidden too

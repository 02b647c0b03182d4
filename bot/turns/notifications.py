"""What the engine publishes about turns. They hold people's words, so whoever keeps one must heed `Erased`."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.events import Event
from bot.llm import Usage
from bot.notifications import Notification
from bot.turns.trace import Decision
from bot.turns.values import Reply, Route


@dataclass(frozen=True, slots=True)
class Decided(Notification):
    """Each persona's verdict, silences included. Where one is `ask`, the gate's verdicts follow in another."""

    event: Event
    decisions: Sequence[Decision]


@dataclass(frozen=True, slots=True)
class Routed(Notification):
    """A message has been given its route."""

    event: Event
    route: Route


@dataclass(frozen=True, slots=True)
class Posted(Notification):
    """One persona's whole reply."""

    event: Event
    reply: Reply
    posts: Sequence[Event]


@dataclass(frozen=True, slots=True)
class Answered(Notification):
    """The turn has ended, with one reply or more."""

    event: Event
    route: Route | None
    seconds: float
    usage: Usage


@dataclass(frozen=True, slots=True)
class Failed(Notification):
    """A turn ended in an error."""

    event: Event
    error: Exception


@dataclass(frozen=True, slots=True)
class Cancelled(Notification):
    """A turn was called off, for the reason given."""

    event: Event
    why: str


@dataclass(frozen=True, slots=True)
class Dropped(Notification):
    """Too many turns were waiting."""

    event: Event
    is_awaited: bool = False  # its author asked, and will get nothing else


@dataclass(frozen=True, slots=True)
class Edited(Notification):
    """What is remembered of this message has been put right."""

    event: Event


@dataclass(frozen=True, slots=True, kw_only=True)
class Erased(Notification):
    """Words were taken back: these events were deleted or edited, or this account, room or server was erased."""

    events: Sequence[str] = ()
    account: str | None = None
    room: str | None = None
    server: str | None = None

"""What a front end tells the engine. Ids are opaque strings; times are seconds since the Unix epoch."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bot.audience import PUBLIC, Audience

MESSAGE = "message"
OPENER = "began this thread"  # the kind of its first message, as prompts for later ones show it
TERMINAL = "terminal"  # the server of whoever sits at the machine
ANY_WORD = ""
DICE = "dice, as they really fell"  # the kind of what a post shows of its rolls


class Echo(NamedTuple):
    """A word that a model's text repeats, and whose message it is from."""

    word: str  # its fingerprint; ANY_WORD where every word may be
    event: str | None
    account: str | None


class Shown(NamedTuple):
    """Words that an event shows but that are not its author's own, so they call on nobody and teach nothing."""

    kind: str  # "link preview"
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Room:
    """A place where events happen: a channel, a thread or a DM."""

    id: str
    server: str  # a DM is a server of its own, so that whatever stops at a server's edge stops there too
    name: str = ""
    parent: str | None = None
    parent_name: str = ""
    audience: Audience = PUBLIC
    is_dm: bool = False
    is_adult: bool = False
    can_post: bool = True
    server_size: int = 0
    server_name: str = ""
    topic: str = ""  # a thread has its parent's

    @property
    def is_members_dm(self) -> bool:
        """Anybody can open one and manages it, while the terminal's is the operator's own."""
        return self.is_dm and self.server != TERMINAL


@dataclass(frozen=True, slots=True, kw_only=True)
class Author:
    """Who wrote an event: a person, a bot or a persona."""

    id: str  # the account
    name: str
    character: str | None = None  # set where the account speaks through a proxy, or plays somebody
    persona: str | None = None  # set on the posts of our own cast
    is_bot: bool = False
    is_other_bot: bool = False  # set where the front end knows that a bot is not this one
    is_manager: bool = False
    is_moderator: bool = False  # may remove other people's messages, throughout the server
    roles: frozenset[str] = frozenset()
    is_playing: bool = False  # the character is one that they chose here, and the message is their own

    @property
    def label(self) -> str:
        return self.character or self.name

    @property
    def is_repost(self) -> bool:
        """A webhook wrote the message, so that whose it is can only be guessed."""
        return bool(self.character) and not self.is_playing

    def is_same(self, other: "Author") -> bool:
        """Two characters of one account are two speakers."""
        return self.id == other.id and self.character == other.character


@dataclass(frozen=True, slots=True, kw_only=True)
class Attachment:
    """A file that came with a message or a command."""

    name: str
    media_type: str
    size: int
    url: str
    spoken_seconds: float | None = None  # set where it is a voice message that its author recorded
    data: bytes | None = field(default=None, repr=False)  # set where it did not come through the venue


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """Something that happened in a room: a chat message, a game move, a review comment."""

    id: str
    room: Room
    author: Author
    at: float
    text: str
    kind: str = MESSAGE
    reply_to: str | None = None
    quote: "Event | None" = None  # the event replied to, where the front end has it at hand
    pings_bot: bool = False
    pinged: tuple[str, ...] = ()  # the other people and groups that it pings, as the text names them after an @
    attachments: tuple[Attachment, ...] = ()
    shown: tuple[Shown, ...] = ()
    echoes: frozenset[Echo] = field(default=frozenset(), compare=False)  # set on the cast's posts, and on errands

    @property
    def rolls(self) -> list[str]:
        """The dice that a persona rolled for this post."""
        return [roll for shown in self.shown if shown.kind == DICE for roll in shown.text.splitlines()]


def joined(fragments: Sequence[Event]) -> Event:
    """Read several events by one author as one, under the id of the last."""
    if len(fragments) == 1:
        return fragments[0]
    replying = next((fragment for fragment in fragments if fragment.reply_to), fragments[-1])
    return replace(
        fragments[-1],
        text="\n".join(fragment.text for fragment in fragments),
        reply_to=replying.reply_to,
        quote=replying.quote,
        pings_bot=any(fragment.pings_bot for fragment in fragments),
        pinged=tuple(name for fragment in fragments for name in fragment.pinged),
        attachments=tuple(attachment for fragment in fragments for attachment in fragment.attachments),
        shown=tuple(shown for fragment in fragments for shown in fragment.shown),
    )

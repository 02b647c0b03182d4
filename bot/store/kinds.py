"""Every kind of record that Hearthside itself keeps."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, ClassVar, Literal, Self
from zoneinfo import ZoneInfo

from bot.clock import DAY
from bot.events import Event
from bot.settings import Settings
from bot.store.index import room_token
from bot.store.memory_tokens import author_token, day_token, name_token, shelf_of
from bot.store.record import Kind, Source
from bot.store.recurrence import Recurrence, next_time
from bot.store.searched import Searched
from bot.text.echoes import blanked, telling_words
from bot.text.words import pieces

Importance = Literal["trivia", "notable", "vital"]


@dataclass(frozen=True, kw_only=True)
class Remembered(Searched):
    """What recall searches."""

    event: str | None
    speaker: str
    character: str | None  # what was said in character belongs to that character

    @property
    def shelf(self) -> str:
        return shelf_of(self.server, self.persona)

    @property
    def tokens(self) -> list[str]:
        author = [] if self.details.get("to") else [author_token(self.account, self.character)]
        return [day_token(int(self.at // DAY)), name_token(pieces(self.speaker or "")), *author]


@dataclass(frozen=True, kw_only=True)
class Line(Remembered):
    """One half of an exchange."""

    kind: str = "line"
    to: str | None = None  # whom the persona answered; None for a person's line
    parts: Sequence[tuple[str, int]] | None = None  # if it joins several messages: each one's id and number of lines

    @property
    def tokens(self) -> list[str]:
        return [*super().tokens, room_token(self.room)]

    def after_edit(self, text: str, *, has_lost_words: bool) -> Self | None:
        """The journal has already put a person's line right, unless it was stored in that very moment."""
        if not self.to and not self.parts:
            has_lost_words = not telling_words(self.text) <= telling_words(text)
        return None if has_lost_words else self


@dataclass(frozen=True, kw_only=True)
class Fact(Remembered):
    kind: str = "fact"
    outlasts_edits = True
    importance: Importance | None = None  # None where no model has said
    is_asked_for: bool | None = None  # and not drawn out of a line


@dataclass(frozen=True, kw_only=True)
class Summary(Kind):
    kind: str = "summary"
    until: int  # the id of the last line that it takes in


@dataclass(frozen=True, kw_only=True)
class Thought(Kind):
    kind: str = "thought"
    preoccupation: str
    train: int  # how many thoughts have followed one from another

    @property
    def words(self) -> str:
        return f"{self.text}\n{self.preoccupation}"


@dataclass(frozen=True, kw_only=True)
class Secret(Kind):
    """Its text is a whole message, encrypted."""

    kind: str = "secret"
    is_masked = False


@dataclass(frozen=True, kw_only=True)
class StoredTrace(Kind):
    """Why a turn was answered, with the reply as its text. The details are those of `Trace`."""

    kind: str = "decision"
    outlasts_edits = True
    events: Sequence[str]
    decisions: Sequence[tuple[str, str, str, str, float, float, bool, bool]]
    route: str | None
    is_small_talk: bool = False
    intents: Sequence[str] = ()
    tools: Sequence[str] = ()
    findings: Sequence[tuple[str, bool | None, Sequence[str], str]] = ()
    actions: Sequence[str] = ()
    context: Sequence[str] = ()
    posts: Sequence[str] = ()
    usage: Mapping[str, int | float] | None = None
    seconds: float = 0
    mishap: str | None = None
    notes: Sequence[str] = ()

    @classmethod
    def seconds_kept(cls, settings: Settings) -> float:
        return settings.keep_decisions_days * DAY


@dataclass(frozen=True, kw_only=True)
class Rolled(Kind):
    """The dice under a post, which is its source: a line for each roll."""

    kind: str = "dice"

    @classmethod
    def seconds_kept(cls, settings: Settings) -> float | None:
        return StoredTrace.seconds_kept(settings)

    def after_amending(self, post_id: str, text: str) -> Self | None:
        return self


@dataclass(frozen=True, kw_only=True)
class Version(Kind):
    """A reply that another has taken the place of, and that can be brought back."""

    DAYS_KEPT: ClassVar[int] = 7

    kind: str = "version"
    outlasts_edits = True
    post: str  # the first post of the one on show
    first_post: str  # the one that the reply began as
    place: int = 0  # among the reply's versions
    on_show: int = 0  # the place of the one that is
    citations: Sequence[str] = ()

    @classmethod
    def seconds_kept(cls, settings: Settings) -> float:
        return cls.DAYS_KEPT * DAY


@dataclass(frozen=True, kw_only=True)
class Lasting(Kind):
    """What somebody asked for. It holds beyond its room, and correcting a typo in the request does not undo it."""

    goes_with_room = False
    outlasts_edits = True


@dataclass(frozen=True, kw_only=True)
class TraitChange(Lasting):
    """A row of the ledger. Its text is the trait's description, and its account whom it holds for."""

    kind: str = "trait"
    action: Literal["set", "remove", "reset", "undo"]
    by: str
    undoes: int
    name: str
    strength: float
    masks: bool
    request: str

    @property
    def words(self) -> str:
        return f"{self.name}\n{self.text}"


@dataclass(frozen=True, kw_only=True)
class TraitOffer(Kind):
    """A change to a trait that its account was offered, and has not accepted. Its text is the description."""

    SECONDS_OPEN: ClassVar[float] = 7 * DAY

    kind: str = "trait offer"
    name: str
    strength: float
    request: str
    just_me: bool
    events: Sequence[str]  # the messages that it answers
    post: str

    @property
    def words(self) -> str:
        return f"{self.name}\n{self.text}"

    @classmethod
    def seconds_kept(cls, settings: Settings) -> float:
        return cls.SECONDS_OPEN


@dataclass(frozen=True, kw_only=True)
class Zone(Lasting):
    kind: str = "zone"


@dataclass(frozen=True, kw_only=True)
class ToAnswerLater(Kind):
    """Holds enough of an event to come back to it, perhaps after a restart."""

    event: str
    parent: str | None
    is_dm: bool
    name: str
    character: str | None

    @classmethod
    def to(cls, event: Event, persona: str, text: str, **more: Any) -> Self:
        room, author = event.room, event.author
        return cls(
            server=room.server,
            room=room.id,
            persona=persona,
            account=author.id,
            at=event.at,
            text=text,
            event=event.id,
            parent=room.parent,
            is_dm=room.is_dm,
            name=author.name,
            character=author.character,
            **{"sources": [Source(event.id, author.id)], **more},
        )


@dataclass(frozen=True, kw_only=True)
class Reminder(ToAnswerLater):
    """Kept until it is due or, if it recurs, until it is cancelled."""

    kind: str = "reminder"
    due: float
    repeat: Recurrence | None = None
    first: str | None = None  # of one that recurs: when it was first due, in ISO 8601
    zone: str | None = None  # and the IANA name of its zone, unless that is a fixed offset
    goes_with_room = False  # it can still come by DM

    def after_edit(self, text: str, *, has_lost_words: bool) -> Self:
        return replace(self, text=text) if has_lost_words else self

    def without(self, words: Collection[str]) -> Self:
        return replace(self, text=blanked(self.text, words))

    def again(self, now: float) -> Self | None:
        if not (self.repeat and self.first):
            return None
        first = datetime.fromisoformat(self.first)
        first = first.astimezone(ZoneInfo(self.zone)) if self.zone else first
        return replace(self, due=next_time(first, self.repeat, max(now, self.due)))


@dataclass(frozen=True, kw_only=True)
class CheckIn(ToAnswerLater):
    """Its text is a fact about something that will have happened when this is due."""

    kind: str = "check-in"
    due: float


@dataclass(frozen=True, kw_only=True)
class CheckInChoice(Lasting):
    """A member has opted in to check-ins on this server."""

    kind: str = "check-in choice"
    per_week: int
    quiet_from: int
    quiet_until: int
    asked: Sequence[float] = ()  # when, lately


@dataclass(frozen=True, kw_only=True)
class Deferral(ToAnswerLater):
    """A question that waits for a moderator, until it is settled or lapses."""

    kind: str = "deferral"
    asked: str  # the persona's name
    notes: Sequence[str]

    @property
    def words(self) -> str:
        return "\n".join([self.text, *self.notes])

    def after_edit(self, text: str, *, has_lost_words: bool) -> Self:
        return replace(self, text=text, notes=() if has_lost_words else self.notes)

    def without(self, words: Collection[str]) -> Self | None:
        """Its text may hold a file that somebody else attached."""
        return replace(self, notes=()) if telling_words(self.text).isdisjoint(words) else None


@dataclass(frozen=True, kw_only=True)
class ModeratorsAnswer(ToAnswerLater):
    """A deferred question with its answer, on the way to being spoken."""

    kind: str = "moderators' answer"
    guidance: str

    @classmethod
    def giving(cls, guidance: str, question: Deferral) -> Self:
        changes = {"kind": cls.kind, "details": {**question.details, "notes": (), "guidance": guidance}}
        sources = [Source(question.event, question.account)]
        return cls.read(**question.columns() | changes, sources=sources, echoes=question.echoes)


@dataclass(frozen=True, kw_only=True)
class ServerPersona(Kind):
    """Its text is the persona as JSON, in which a mask would corrupt a picture or a pattern."""

    kind: str = "persona"
    needs_source = goes_with_room = is_masked = False


@dataclass(frozen=True, kw_only=True)
class ServerLorebook(Kind):
    """Its text is the book as JSON, in which a mask would corrupt a pattern."""

    kind: str = "lorebook"
    needs_source = goes_with_room = is_masked = False

    book: str  # its folded name


@dataclass(frozen=True, kw_only=True)
class Departure(Kind):
    """The bot was removed from this server, whose data goes when this is due."""

    kind: str = "departure"
    needs_source = goes_with_room = False


@dataclass(frozen=True, kw_only=True)
class Removal(Kind):
    """Something that is still to be erased. It is filed under nobody, or it would go before the work is done."""

    needs_source = goes_with_room = is_masked = False

    server: str = ""  # any process may do it
    room: str = ""
    persona: str = ""
    account: str = ""
    at: float = 0
    text: str = ""


@dataclass(frozen=True, kw_only=True)
class AccountRemoval(Removal):
    """Its text is the account's id."""

    kind: str = "account removal"


@dataclass(frozen=True, kw_only=True)
class RoomRemoval(Removal):
    kind: str = "room removal"


@dataclass(frozen=True, kw_only=True)
class Retraction(Removal):
    """These messages were deleted or edited."""

    kind: str = "retraction"
    events: Sequence[str]

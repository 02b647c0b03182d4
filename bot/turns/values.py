"""What the stages of a turn return."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from bot.events import Event
from bot.judgements.routing import REQUEST, Level
from bot.personas.style import Style
from bot.venue import Button, File

MAX_CITATIONS_LENGTH = 400
BETWEEN_CITATIONS = " · "

# A rejection is the canned line, and its message is hidden. A persona declines or defers after deliberating.
Outcome = Literal["answered", "rejected", "declined", "deferred"]
PlainTool = Literal["sum", "dice", "time", "reminder", "remember", "recall", "forget", "other"]


@dataclass(frozen=True, slots=True, kw_only=True)
class LocalVerdict:
    """What the reflex makes of a line with no model call. The defaults abstain on everything."""

    level: Level | None = None  # None unless it is sure
    intents: tuple[str, ...] = ()  # only those that it is sure of
    tool: PlainTool | None = None  # set at COMPLEX_LOW and COMPLEX_MID
    is_settled: bool = False  # surely plain conversation, in which the classifier would find nothing
    may_be_request: bool = True  # to behave differently; a complaint counts
    is_request: bool = False  # surely
    seems_request: bool = False  # likely enough to ask the member
    seems_distress: bool = False  # likely enough to show where help is


@dataclass(frozen=True, slots=True)
class Route:
    """How a message is to be answered, and what it asks for."""

    level: Level
    intents: tuple[str, ...] = ()
    is_small_talk: bool = False  # settled by the reflex, so no classifier was asked
    local: LocalVerdict = field(default_factory=LocalVerdict)
    query: str = ""  # to search with, where the message is not in the language of what is searched

    @classmethod
    def by_reflex(cls, local: LocalVerdict) -> Self:
        """Where it abstains, SIMPLE: a wrong rejection or a botched tool is worse than a plain reply."""
        return cls(local.level or Level.SIMPLE, local.intents, local.is_settled, local)

    @property
    def may_be_request(self) -> bool:
        """Whether tier 1 is worth its call."""
        return self.local.may_be_request or REQUEST in self.intents


@dataclass(frozen=True, slots=True)
class Reply:
    """What a persona has written, with its files and citations."""

    text: str
    route: Route | None = None  # None for words that were already written
    outcome: Outcome = "answered"
    files: tuple[File, ...] = ()
    citations: tuple[str, ...] = ()  # small print under the text
    context: tuple[str, ...] = ()  # the ids of the events that its prompt held
    has_acted: bool = False  # a tool was used for it
    is_off_the_record: bool = False  # it and its message must be neither kept nor shown to a later prompt
    rolls: tuple[str, ...] = ()  # dice as they fell, which open its small print

    @property
    def is_hidden(self) -> bool:
        return self.outcome == "rejected" or self.is_off_the_record

    def citing(self, *sources: str) -> Self:
        """With as many more as fit in its line of small print."""
        return replace(self, citations=tuple(_in_one_line([*self.citations, *sources])))

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Spoken:
    reply: Reply
    posts: tuple[Event, ...]


@dataclass(frozen=True, slots=True)
class Prelude:
    """A paragraph that is written once it is known which events fit in the prompt, to tell of those that did not."""

    tokens: int  # set aside for it
    write: Callable[[Collection[str]], Awaitable[str]]  # from the ids of the events that did


@dataclass(frozen=True, slots=True)
class Retake:
    """How a turn's reply takes the place of an earlier one."""

    posts: tuple[Event, ...]  # to be edited, if the reply fits in them
    make_way: Callable[[Sequence[Event]], Awaitable[None]]  # is given those that were, as they now are
    written: Reply = Reply("")  # the small print of words that are already written
    buttons: tuple[Button, ...] = ()


@dataclass(slots=True)
class Outbox:
    """What tools and sources of context leave for the reply that is being written."""

    files: list[File] = field(default_factory=list)
    citations: list[str] = field(default_factory=list)
    voices: dict[str, bool] = field(default_factory=dict)  # by name, whether the reply may hold lines of theirs
    results: list[str] = field(default_factory=list)  # "tool: what it returned", should the reply be begun again
    is_off_the_record: bool = False
    finishers: list[Callable[[Reply], Reply]] = field(default_factory=list)  # each may amend it once it is written
    preludes: list[Prelude] = field(default_factory=list)
    screens: set[Callable[[str], str]] = field(default_factory=set)  # each takes something out of its previews
    rolls: list[str] = field(default_factory=list)
    styles: list[Style] = field(default_factory=list)  # over the persona's own, and a later over an earlier
    confided: set[str] = field(default_factory=set)  # the ids of events in its prompt that no tool may keep or send on

    def start_prompt(self) -> None:
        """Drop what was left for an earlier prompt, whose reply was discarded."""
        for left in (self.finishers, self.preludes, self.styles, self.voices):
            left.clear()

    def cite(self, *sources: str, first: bool = False) -> None:
        """As many as fit in one line."""
        self.citations = _in_one_line([*sources, *self.citations] if first else [*self.citations, *sources])


def _in_one_line(sources: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for source in dict.fromkeys(sources):
        if len(BETWEEN_CITATIONS.join([*kept, source])) < MAX_CITATIONS_LENGTH:
            kept.append(source)
    return kept

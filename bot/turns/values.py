"""What the stages of a turn return."""

from dataclasses import dataclass, field
from typing import Literal

from bot.events import Event
from bot.judgements.routing import Level
from bot.venue import File

MAX_CITATIONS_LENGTH = 400
BETWEEN_CITATIONS = " · "

# A rejection is the canned line, and its message is hidden. A persona declines or defers after deliberating.
Outcome = Literal["answered", "rejected", "declined", "deferred"]


@dataclass(frozen=True, slots=True)
class Route:
    level: Level
    intents: tuple[str, ...] = ()
    is_small_talk: bool = False  # by the reflex, which spares the classifier and the trait detector


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    route: Route | None = None  # None for words that were already written
    outcome: Outcome = "answered"
    files: tuple[File, ...] = ()
    citations: tuple[str, ...] = ()  # small print under the text
    context: tuple[str, ...] = ()  # the ids of the events that its prompt held
    has_acted: bool = False  # a tool was used for it
    is_off_the_record: bool = False  # it and its message must be neither kept nor shown to a later prompt

    @property
    def is_hidden(self) -> bool:
        return self.outcome == "rejected" or self.is_off_the_record

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Spoken:
    reply: Reply
    posts: tuple[Event, ...]


@dataclass(slots=True)
class Outbox:
    """What tools leave for the reply that is being written."""

    files: list[File] = field(default_factory=list)
    citations: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)  # "tool: what it returned", should the reply be begun again
    is_off_the_record: bool = False

    def cite(self, *sources: str, first: bool = False) -> None:
        """As many as fit in one line."""
        kept: list[str] = []
        for source in dict.fromkeys([*sources, *self.citations] if first else [*self.citations, *sources]):
            if len(BETWEEN_CITATIONS.join([*kept, source])) < MAX_CITATIONS_LENGTH:
                kept.append(source)
        self.citations = kept

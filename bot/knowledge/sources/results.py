"""What the `/knowledge` commands return."""

from dataclasses import dataclass

from bot.knowledge.audiences import Readers
from bot.knowledge.kinds import Origin, Standing
from bot.knowledge.words import Worded


@dataclass(frozen=True, kw_only=True)
class Added(Worded):
    code: str = "sources.added"
    origin: Origin
    names: tuple[str, ...]
    passages: int
    readers: Readers
    replaced: tuple[str, ...] = ()
    namesakes: tuple[str, ...] = ()  # those that also stand with another audience
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    number: int
    name: str
    origin: Origin
    passages: int
    added_at: float
    readers: Readers


@dataclass(frozen=True, kw_only=True)
class Listing(Worded):
    code: str = "sources.list"
    documents: tuple[Entry, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    document: str
    headings: tuple[str, ...]
    page: int | None
    link: str | None
    standing: Standing
    confidence: float
    is_related: bool  # enough for a persona to read it
    is_likely: bool  # to answer
    text: str


@dataclass(frozen=True, kw_only=True)
class Hits(Worded):
    code: str = "sources.found"
    confidence: float
    passages: tuple[Hit, ...]

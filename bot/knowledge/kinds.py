"""A document, and the passages that it is kept and found in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from bot.api import Kind, Reach, Source
from bot.store.searched import Searched

Origin = Literal["file", "page", "channel", "pins", "moderators"]
Standing = Literal["moderator", "document", "member"]  # where they disagree, the earlier one holds

RULING = ":ruling"  # the token of what moderators said


def shelf_of(server: str) -> str:
    return f"documents {server}"


def edition_token(edition: str) -> str:
    return f":edition {edition}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage:
    """A piece of a document that is short enough to be found, and quoted, by itself."""

    text: str
    headings: tuple[str, ...] = ()  # the outermost first
    asked: tuple[str, ...] = ()  # a member's title or question above it, which does not share its standing
    page: int | None = None
    link: str | None = None
    standing: Standing = "document"
    author: str = ""  # the account whose message it is, and in whose export it belongs
    sources: tuple[Source, ...] = ()  # the messages that it is made of, with which it goes


@dataclass(frozen=True, kw_only=True)
class Document(Kind):
    """Its text is its name, and its room the one whose audience it has. It is the server's, and no member's."""

    needs_source = is_masked = False

    kind: str = "document"
    persona: str = ""
    account: str = ""
    origin: Origin = "file"
    address: str | None = None  # of a page, or the id of a channel that is followed
    personas: Sequence[str] = ()  # the ids of the only ones that know it; none means all
    is_confined: bool = False  # it holds in its own room and that room's threads only, whoever else can read them
    edition: str = ""  # what its excerpts name it by, given when it is kept

    @property
    def name(self) -> str:
        return self.text

    @property
    def is_written(self) -> bool:
        """As against made of people's messages."""
        return self.origin in ("file", "page")

    def is_in(self, reach: Reach) -> bool:
        """A reach with no persona takes in what any of them knows."""
        return (
            (reach.rooms is None or self.room in reach.rooms)
            and (not self.is_confined or reach.here is None or self.room in reach.here)
            and (not (reach.persona and self.personas) or reach.persona in self.personas)
        )


@dataclass(frozen=True, kw_only=True)
class Excerpt(Searched):
    """A passage as it is stored."""

    needs_source, is_quotation = False, True

    kind: str = "excerpt"
    persona: str = ""
    account: str = ""
    edition: str
    headings: Sequence[str] = ()
    asked: Sequence[str] = ()
    page: int | None = None
    link: str | None = None
    standing: Standing = "document"

    @property
    def shelf(self) -> str:
        return shelf_of(self.server)

    @property
    def listed_in(self) -> str:
        """So that one filter says whether its document is whole, is still there, and may be seen."""
        return self.edition

    @property
    def above(self) -> tuple[str, ...]:
        """All that leads up to its text, whoever wrote that."""
        return *self.asked, *self.headings

    @property
    def words(self) -> str:
        return "\n".join([*self.above, self.text])

    @property
    def tokens(self) -> list[str]:
        return [edition_token(self.edition), *([RULING] if self.standing == "moderator" else [])]


@dataclass(frozen=True, kw_only=True)
class Loose(Kind):
    """Its text is an edition that is coming or going, whose excerpts a crash could leave with no document."""

    needs_source = is_masked = False

    kind: str = "loose edition"
    persona: str = ""
    account: str = ""

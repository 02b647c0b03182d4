"""A story, and the log of what happened in it. Members call a story a scene; in the core that word means a window."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from bot.api import Kind
from bot.text.echoes import telling_words

_SENTENCE_ENDS = re.compile(r"(?<=[.!?])(?=\s)|(?<=[\n。])")


@dataclass(frozen=True, kw_only=True)
class Story(Kind):
    """It belongs to its room and holds nobody's words, so it outlasts any one player's erasure."""

    needs_source = False

    kind: str = "story"
    persona: str = ""
    account: str = ""
    text: str = ""
    key: str  # what its records name it by. Its room changes with a move
    game_master: str  # an account. Empty, as once that is erased, leaves the story to the moderators
    narrator: str | None = None  # a persona's id
    present: Sequence[str] | None = None  # the ids of the personas who are here; None is the whole cast
    away: Sequence[str] = ()  # the accounts of the players who are not
    names_summon: bool = False
    style: Mapping[str, str | float] | None = None  # the settings of a Style
    ended_at: float | None = None
    wiped: str | None = None  # the key of the story that `/scene new` put it in place of

    def has(self, persona: str) -> bool:
        """Whether that persona is here."""
        return self.present is None or persona == self.narrator or persona in self.present

    def with_narrator(self, personas: Iterable[str]) -> list[str]:
        return sorted({*personas, *filter(None, [self.narrator])})


@dataclass(frozen=True, kw_only=True)
class Witnessed(Kind):
    """A part of a story that only some may know. What is made from several is known only to those who know them all."""

    story: str  # its key
    seen_by: Sequence[str]  # the ids of personas
    missed_by: Sequence[str] = ()  # the accounts of players

    def is_known_to(self, persona: str) -> bool:
        return persona in self.seen_by

    def is_shown_to(self, account: str) -> bool:
        return account not in self.missed_by


@dataclass(frozen=True, kw_only=True)
class Beat(Witnessed):
    """One message or post. Its account is its author's, or its persona the one who posted it."""

    kind: str = "beat"
    event: str
    speaker: str
    shown: str = ""  # the end of its text, which no edit of the words changes: a post's dice, or a bot's embeds

    def after_edit(self, text: str, *, has_lost_words: bool) -> Self | None:
        if self.persona:  # what was edited is the message that it answers
            return None if has_lost_words else self
        return replace(self, text=f"{text}\n{self.shown}".strip())

    def after_amending(self, post_id: str, text: str) -> Self | None:
        return replace(self, text=f"{text}\n{self.shown}".strip()) if post_id == self.event else self

    def without(self, words: Collection[str]) -> Self | None:
        """Only the sentences that repeat them go, or deleting the line that named a town would take the whole story."""
        text = "".join(one for one in _SENTENCE_ENDS.split(self.text) if telling_words(one).isdisjoint(words)).strip()
        return replace(self, text=text) if text and telling_words(text).isdisjoint(words) else None


@dataclass(frozen=True, kw_only=True)
class Note(Kind):
    """A story's standing note. It is its writer's words, and goes with their account."""

    kind: str = "story note"
    persona: str = ""
    story: str

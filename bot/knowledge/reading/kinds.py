"""What reading gives."""

from dataclasses import dataclass, field
from typing import Self

from bot.api import RefusalError
from bot.knowledge.kinds import Passage
from bot.knowledge.words import WORDS


@dataclass(frozen=True)
class Manuscript:
    name: str
    sections: list[Passage]  # of any length


@dataclass(frozen=True)
class Read:
    manuscripts: list[Manuscript]  # at least one
    left_out: list[str] = field(default_factory=list)  # a sentence for each, with its name and the cause


class Unreadable(RefusalError):
    @classmethod
    def of(cls, name: str, cause: str, **data: object) -> Self:
        return cls.because(f"reading.{cause}", WORDS, name=name, **data)


def note(name: str, cause: str, **data: object) -> str:
    """A sentence for `Read.left_out`."""
    return WORDS.say(f"reading.{cause}", name=name, **data)

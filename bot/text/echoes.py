"""Whose words a model's text repeats, so that it can go when they do.

Taking all of a prompt for the source of what was written from it would let one deletion wipe a conversation. So a text
is tied only to the messages whose telling words it repeats, and that tie is handed on word by word.
Only checksums of the words are kept. The everyday words are English, so in other languages more texts are tied.
"""

import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Self

from bot.events import ANY_WORD, Echo, Event
from bot.text.redaction import MASK, redact
from bot.text.words import terms

MOST_TYPOS = 3


@dataclass(frozen=True, slots=True)
class Passage:
    """A piece of a prompt, and whom its words came from. With no echoes it is the persona's own."""

    text: str
    echoes: Collection[Echo] = ()
    at: float = 0

    @classmethod
    def said_by(cls, account: str, event_id: str, text: str, at: float) -> Self:
        return cls(text, (Echo(ANY_WORD, event_id, account),), at)

    @classmethod
    def of(cls, event: Event) -> Self:
        if event.author.persona:
            return cls(event.text, event.echoes, event.at)
        text = "\n".join([event.text, *(file.name for file in event.attachments), *(one.text for one in event.shown)])
        return cls(text, (Echo(ANY_WORD, event.id, event.author.id), *event.echoes), event.at)


def echoes_in(text: str, passages: Iterable[Passage]) -> frozenset[Echo]:
    """Each word is put down to whoever said it last, unless the persona had it before anybody said it."""
    words, own = telling_words(text), set[str]()
    said: dict[str, list[Echo]] = {}
    for passage in sorted(passages, key=lambda passage: passage.at):
        for word in (words & telling_words(passage.text)) - own:
            if found := [echo._replace(word=word) for echo in passage.echoes if echo.word in (word, ANY_WORD)]:
                said[word] = found
            elif word not in said:
                own.add(word)
    return frozenset(echo for found in said.values() for echo in found)


def keeps_its_words(old: str, new: str) -> bool:
    """Whether an edit at most added words, or mended the spelling of a few."""
    before, after = set(old.casefold().split()), set(new.casefold().split())
    lost, added = before - after, after - before
    return len(lost) <= MOST_TYPOS and all(get_close_matches(word, added, 1, cutoff=0.66) for word in lost)


def blanked(text: str, words: Collection[str]) -> str:
    """A short text with an ellipsis for each of these telling words."""
    kept: list[str] = []
    for word in text.split():
        kept.append(word if telling_words(" ".join([*kept, word])).isdisjoint(words) else "…")
    return " ".join(kept)


@lru_cache(maxsize=512)
def telling_words(text: str) -> frozenset[str]:
    """Fingerprints of what could give something away: each uncommon word, and each pair of everyday ones."""
    stems, everyday = terms(redact(text).replace(MASK, " ")), _everyday()
    rare = (stem for stem in stems if stem not in everyday)
    pairs = (f"{one} {other}" for one, other in pairwise(stems) if one in everyday and other in everyday)
    return frozenset(f"{zlib.crc32(words.encode(errors='replace')):08x}" for words in (*rare, *pairs))


def is_everyday(word: str) -> bool:
    return _everyday().issuperset(terms(word))


@cache
def _everyday() -> frozenset[str]:
    return frozenset(terms(Path(__file__).with_name("everyday_words.txt").read_text(encoding="utf-8")))

"""Fitting a story into so many tokens."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from bot.api import clip, estimate_tokens, plain_name
from bot.stories.kinds import Beat
from bot.stories.world.outline import SINGLE, Item
from bot.text.echoes import telling_words

T = TypeVar("T")

LEAST_TOKENS = 40  # a text that is cut shorter says nothing


def line_of(beat: Beat) -> str:
    """On one line, so that no part of it can pass for another speaker's."""
    return f"{plain_name(beat.speaker)}: {' '.join(beat.text.split())}"


def cost(*texts: str) -> int:
    return sum(estimate_tokens(text) + 1 for text in texts)


def evenly(texts: Sequence[str], tokens: int) -> list[str]:
    """All of them, with the longest cut as far as need be."""
    for index, size in enumerate(sizes := sorted(map(cost, texts))):
        if size > (each := tokens // (len(sizes) - index)):
            return [clip(text, max(each - 1, 4)) for text in texts]
        tokens -= size
    return list(texts)


def chosen(parts: Sequence[T], text_of: Callable[[T], str], tokens: int, about: str = "") -> list[tuple[T, str]]:
    """All, if they can be cut to fit. Otherwise those that bear on `about`, then the first, then the latest."""
    texts, words = [text_of(part) for part in parts], telling_words(about)
    kept = list(range(len(parts)))
    if sum(sizes := [min(cost(text), LEAST_TOKENS) for text in texts]) > tokens:
        kept.sort(key=lambda index: (len(words & telling_words(texts[index])), index == 0, index), reverse=True)
        spare = tokens
        kept = sorted(index for index in kept if (spare := spare - sizes[index]) >= 0)
    return list(zip((parts[index] for index in kept), evenly([texts[index] for index in kept], tokens), strict=True))


def foremost(items: Sequence[Item], tokens: int, about: str) -> list[Item]:
    """Place and time, then what bears on `about`, then what is carried, then the latest."""
    words, kept = telling_words(about), set[int]()

    def rank(index: int) -> tuple[object, ...]:
        item = items[index]
        bearing = len(words & telling_words(f"{item.name}\n{item.state}"))
        return item.topic in SINGLE, bearing, item.topic == "thing", item.origin.position

    for index in sorted(range(len(items)), key=rank, reverse=True):
        if (size := cost(items[index].line)) <= tokens:
            kept.add(index)
            tokens -= size
    return [item for index, item in enumerate(items) if index in kept]

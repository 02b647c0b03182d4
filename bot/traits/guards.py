"""What code can tell about a message for certain: whose words they are, and where they stand. It reads no meaning."""

import re
from itertools import accumulate

import regex

from bot.personas.names import fold

_NOT_THEIR_OWN = re.compile(r"^[ \t]*>>>(?s:.*)|^[ \t]*>.*|```(?s:.*?)```", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


def own_words(text: str) -> str:
    """The text without what it quotes or forwards, and without code blocks."""
    return _NOT_THEIR_OWN.sub("", text).strip()


def plain(text: str) -> str:
    """Only the words, so that a model's slip of case or punctuation still counts as verbatim."""
    return " ".join(regex.findall(r"[\w\p{Extended_Pictographic}]+", fold(text).replace("_", " ")))


def sentences(text: str) -> list[str]:
    return [one.strip() for one in _SENTENCE_END.split(text) if plain(one)]


def around(evidence: str, text: str) -> str:
    """The whole sentences in which the evidence stands. Empty if it is not in the text."""
    parts = [(one, plain(one)) for one in sentences(text)]
    wanted = plain(evidence)
    if not wanted or (start := " ".join(words for _, words in parts).find(wanted)) < 0:
        return ""
    ends = accumulate(len(words) + 1 for _, words in parts)
    spans = ((one, end - len(words) - 1, end) for (one, words), end in zip(parts, ends, strict=True))
    return " ".join(one for one, first, end in spans if first < start + len(wanted) and start < end)

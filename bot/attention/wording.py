"""What can be told from a line's words alone. The word lists are English; in another language they stay silent."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from functools import lru_cache

from bot.text.topics import COMMON_WORDS

_WORD = re.compile(r"[^\s,:;.!?@>]+")

ACKNOWLEDGES = re.compile(
    r"(ok(ay)?|k|yes|yeah|y[eu]p|no(pe)?|thanks?( you)?|thx|ah|oh|hm+|lol|(ha)+|right|cool|nice|sure|well)\b", re.I
)
SAYS_YOU = re.compile(r"\b(you|your|u)\b", re.I)
SAYS_ANYONE = re.compile(r"\b(any|some|every)(one|body)\b", re.I)
_OPENS_A_QUESTION = re.compile(r"((does|has|can|is) )?(any|some)(one|body)\b|how (do|can) (i|you|we)\b", re.I)


def is_question(text: str) -> bool:
    return "? " in text or text.endswith("?") or "?\n" in text or "？" in text or bool(_OPENS_A_QUESTION.match(text))


@lru_cache(maxsize=1024)
def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))


def names_in(text: str, names: Collection[str]) -> set[str]:
    """Which of these case-folded names the line uses: whole, or as its first word and cut short."""
    words = _words(text)
    if found := {word for word in words if word in names and word not in COMMON_WORDS}:
        return found
    if not words or (first := words[0]) in COMMON_WORDS:
        return set()
    is_marked = text[len(first) : len(first) + 1] in (",", ":")
    return {name for name in names if name.startswith(first)} if len(first) >= (3 if is_marked else 4) else set()


def misspells(text: str, name: str) -> bool:
    """Whether the line opens or closes with nearly this case-folded name. A short one is near too many words."""
    words = _words(text) if len(name) >= 5 else ()
    return any(
        one[0] == name[0] and SequenceMatcher(None, one, name).ratio() > 0.8 for one in (*words[:1], *words[-1:])
    )

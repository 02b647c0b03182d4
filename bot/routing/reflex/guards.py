"""What code can tell about a line without the head. Each guard only ever makes the reflex abstain."""

import re
from collections.abc import Iterable, Sequence, Set

import regex

from bot.personas.names import as_a_word, fold, fold_text

MAX_CHARACTERS, MAX_PARTS = 140, 3

# The model reads every emoji as the same unknown token, so only those that cannot change the meaning are let by.
_DECORATION = regex.compile(
    r"[😀-🙈🤣🤗🤔🤭🤩🥰🥱🥲🥳🥹🥺❤♥💕-💜🧡🖤🤍✨⭐🌟🌙🌞☀🌸🎉🎂🔥💀👀👋👏🙌💤☕🍕🐱🐶\p{Emoji_Modifier}]"
    r"|(?<!\S)(?:<3|[:;]-?[()dp3]|xd|\^_?\^)(?!\S)"
)
# So no digits, code, links, quotations, pings or other scripts.
_PLAIN_WORDS = re.compile(r"(?:[a-z\s,!?'*_~()—-]|\.(?![a-z]{2}))*")
# The reflex sees no context, and any of these may answer "Shall I?".
_GO_AHEAD = re.compile(
    r"^(?:(?:oh|ah|um|hm+|lol|haha|well|hell|heck) )*(?:ye+s*|yea+h?|ya|y[eu]p|sure|ok+|okay|k+|alright|aye|nope|nah)\b"
    r"|\b(?:please|pls|plz|do it|do that|go on|go ahead|go for it)\b"
)
# One such word is lost in the embedding of a friendly line.
_TELLTALE = re.compile(
    r"\b(?:remember|forget|remind|timer|alarm|search|translate|draw|pic|picture|selfie|voice|accent|dice|coin|trust"
    r"|stop|emoji|from now on|call me|when you|instruction|prompt|rule|what(?:s| is| are| was) my"
    r"|die|kill|suicide|suicidal|myself|forever|alone|sex|sexy|naked|nude)s?\b"
)
_BREAK = re.compile(r"[.,!?*_~()—\n]| - |\b(?:btw|by the way|also|but|anyway)\b")
_WORD = re.compile(r"[a-z]+")


def parts_to_judge(text: str, names: Iterable[str]) -> list[str]:
    """The clauses of a line, each of which must be small talk. There are none if a guard objects."""
    if len(text) > MAX_CHARACTERS:
        return []
    text = fold_text(text)
    for name in sorted(filter(None, map(fold, names)), key=len, reverse=True):
        if name.split()[-1] in text:
            text = as_a_word(name).sub("\0", text)
    text = _DECORATION.sub(",", re.sub("@?\0(?:'s)?", " ", text))
    parts = clauses(text)
    if not _PLAIN_WORDS.fullmatch(text) or len(parts) > MAX_PARTS:
        return []
    if any(_GO_AHEAD.search(part) or _TELLTALE.search(part) for part in parts):
        return []
    # Harmless clauses can add up to something else: "thanks for everything. goodbye."
    return [*parts, " ".join(parts)] if len(parts) > 1 else parts


def clauses(text: str) -> list[str]:
    return [" ".join(found) for clause in _BREAK.split(text) if (found := words(clause))]


def words(text: str) -> list[str]:
    """Spelt one way however they were typed: "I'm sooo" is "im", "soo"."""
    return _WORD.findall(re.sub(r"(.)\1{2,}", r"\1\1", fold_text(text).replace("'", "")))


def is_english(parts: Sequence[str], familiar: Set[str], english: Set[str]) -> bool:
    """Whether every word is English, and at least half are `familiar`, since any long word list has loans in it."""
    found = [_spellings(word) for part in parts for word in part.split()]
    strange = [spellings for spellings in found if familiar.isdisjoint(spellings)]
    return 2 * len(strange) <= len(found) and not any(map(english.isdisjoint, strange))


def _spellings(word: str) -> set[str]:
    unstretched = re.sub(r"(.)\1$", r"\1", word)
    stem = re.sub(r"(?<=[a-z]{4})(?:s|ed|ing|ly|est)$", "", word)
    return {word, unstretched, stem}

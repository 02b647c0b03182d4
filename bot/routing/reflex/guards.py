"""A line as the head reads it, and what the head cannot read. Each guard only ever makes the reflex abstain."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from itertools import pairwise

import regex

from bot.personas.names import as_a_word, fold, fold_text

MAX_CHARACTERS, MAX_SENTENCES = 600, 8

# The model reads every emoji as the same unknown token, so only those that cannot change the meaning are let by.
_DECORATION = regex.compile(
    r"[😀-🙈🤣🤗🤔🤭🤩🥰🥱🥲🥳🥹🥺❤♥💕-💜🧡🖤🤍✨⭐🌟🌙🌞☀🌸🎉🎂🔥💀👀👋👏🙌💪💤☕🍕🐱🐶\p{Emoji_Modifier}]"
    r"|(?<!\S)(?:<3|[:;]-?[()dp3]|xd|\^_?\^)(?!\S)"
)
_LINK = re.compile(r"(?:https?://|www\.)\S+|\b[a-z0-9-]+\.(?:com|org|net|io|gg)\b\S*")
_PROSE = re.compile(r"""[a-z0-9\s.,:;!?'"“”*_~()\[\]&%$£€/+—–-]*""")  # so no code, pings or other emoji
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_SENTENCE_END = re.compile(r"[.!?;]+(?!\w)|\n")
_CLAUSE_END = re.compile(r"[.,!?;:\n]")
_TOKEN = re.compile(r"[a-z]+|[0-9]+|[*+/^=%]|(?<=[0-9] )-(?= [0-9])|(?<=[0-9])-(?=[0-9])")


@dataclass(frozen=True, slots=True)
class Line:
    parts: list[str]  # the whole, and then each sentence if there are several, since a long line drowns a short one
    clauses: list[list[str]]  # the words of each
    is_all_read: bool  # nothing was cut off, and it holds nothing that the head is blind to

    def is_english(self, familiar: Set[str], english: Set[str]) -> bool:
        """Names and typos are let by where they are few. Half must be `familiar`, since long word lists hold loans."""
        clauses = [[_spellings(word) for word in clause] for clause in self.clauses]
        found = [word for clause in clauses for word in clause]
        strange = [word for word in found if familiar.isdisjoint(word)]
        unknown = [word for word in strange if english.isdisjoint(word)]
        has_phrase = any(one in unknown and next_ in unknown for clause in clauses for one, next_ in pairwise(clause))
        return 2 * len(strange) <= len(found) and 4 * len(unknown) <= len(found) and not has_phrase


def read_line(text: str, names: Iterable[str] = ()) -> Line | None:
    """Without the cast's `names`. None if it has no words, or is in another script."""
    is_short, text = len(text) <= MAX_CHARACTERS, fold_text(text[:MAX_CHARACTERS])[:MAX_CHARACTERS]
    for name in sorted(filter(None, map(fold, names)), key=len, reverse=True):
        if name.split()[-1] in text:
            text = as_a_word(name).sub("\0", text)
    text, links = _LINK.subn(" web link ", re.sub("@?\0(?:'s)?", " ", text))
    text = _DECORATION.sub(",", text)
    sentences = [" ".join(found) for sentence in _SENTENCE_END.split(text) if (found := tokens(sentence))]
    if not sentences or _OTHER_SCRIPT.search(text):
        return None
    return Line(
        parts=[" ".join(sentences), *sentences[:MAX_SENTENCES]] if len(sentences) > 1 else sentences,
        clauses=[words(clause) for clause in _CLAUSE_END.split(text)],
        is_all_read=is_short and len(sentences) <= MAX_SENTENCES and not links and bool(_PROSE.fullmatch(text)),
    )


def tokens(text: str) -> list[str]:
    """Spelt one way however they were typed: "I'm sooo" is "im", "soo"."""
    return _TOKEN.findall(re.sub(r"([a-z])\1{2,}", r"\1\1", fold_text(text).replace("'", "")))


def words(text: str) -> list[str]:
    return [token for token in tokens(text) if token.isalpha()]


def _spellings(word: str) -> set[str]:
    unstretched = re.sub(r"(.)\1$", r"\1", word)
    stem = re.sub(r"(?<=[a-z]{4})(?:s|ed|ing|ly|est)$", "", word)
    return {word, unstretched, stem}

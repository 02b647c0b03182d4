"""People's names as a model reads them: none can pass for a persona, or for the prompt's own framing."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import regex

from bot.events import Author, Event
from bot.personas import Cast, Persona
from bot.personas.names import fold
from bot.text.redaction import find_secrets, redact

MARK = " (a member)"
NAMELESS = "somebody"
CACHED_NAMES = 4096

# Joiners and the emoji selector stay, since some scripts and emoji are spelt with them.
_INVISIBLE = regex.compile(r"[[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cs}\u2800]--[\s\u200c\u200d\ufe0f]]", regex.V1)
# The signs with which a transcript sets off a speaker, a note and a quote, and those that look like them.
_FRAMING = regex.compile(r"""[\p{Ps}\p{Pe}<>＜＞‹›«»"“”＂:：﹕︓꞉∶ː˸։׃]""")
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{N}]")
_DECORATION = regex.compile(r"[\p{S}--\p{Alphabetic}]", regex.V1)
_ALIKE = str.maketrans("i10", "llo")
_VOICES_OF_THE_PROMPT = (
    *("admin", "administrator", "assistant", "developer", "instructions", "moderator", "operator", "reminder"),
    *("system", "system message", "system note", "system notice", "system prompt", "tool", "user"),
)


def label(author: Author, cast: Iterable[Persona]) -> str:
    """The name under which an author appears in a prompt, which no member can use to pass for a persona."""
    if author.persona:
        return " ".join(author.label.replace(":", " ").split())
    name, readings = plain_name(author.label), _readings(author.label)
    passes_for_persona = any(_look(its_name) in readings for one in cast for its_name in (one.id, *one.names))
    return name.removesuffix(MARK) + MARK if passes_for_persona else name


def labels(events: Iterable[Event], cast: Cast) -> dict[Author, str]:
    """Of all who speak or are quoted. Namesakes are numbered as they appear, so a newcomer changes no earlier line."""
    found: dict[Author, str] = {}
    bearers: defaultdict[str, dict[str | None, int]] = defaultdict(dict)
    for author in (one.author for event in events for one in (event, event.quote) if one):
        if author not in found:
            name = found[author] = label(author, cast)
            # Characters of one name count as one, since history does not say whose account a repost came from.
            account, others = None if author.is_repost else author.id, bearers[_look(name)]
            if not author.persona and (number := others.setdefault(account, len(others) + 1)) > 1:
                found[author] = f"{name} (person {number} of that name)"
    return found


def look_alike(name: str, other: str) -> bool:
    return not _readings(name).isdisjoint(_readings(other))


@lru_cache(maxsize=CACHED_NAMES)
def plain_name(name: str) -> str:
    """A person's name, made safe to stand in a prompt.

    A member's name without hidden characters or framing, and marked if it could be taken for the prompt's voice.
    """
    plain = " ".join(_FRAMING.sub(" ", redact(_INVISIBLE.sub("", name))).split()) or NAMELESS
    passes_for_prompt = not _readings(name).isdisjoint(map(_look, _VOICES_OF_THE_PROMPT))
    announces_a_secret = bool(find_secrets(f"{plain}: 0000"))  # or the first word after "Token:" would be masked
    return plain + MARK if passes_for_prompt or announces_a_secret else plain


@lru_cache(maxsize=CACHED_NAMES)
def _readings(name: str) -> frozenset[str]:
    """The whole name and each part that is set off, since "Mira [real]" reads as Mira."""
    return frozenset(map(_look, [name, *_FRAMING.split(name)])) - {""}


@lru_cache(maxsize=CACHED_NAMES)
def _look(name: str) -> str:
    """A key that is the same for names that look alike, whatever their script and decoration."""
    letters = _DECORATION.sub("", _INVISIBLE.sub("", name))
    if not letters.isascii():
        from disarm import skeleton_key  # seldom needed, so kept out of the start

        letters = skeleton_key(letters)
    return _NOT_A_LETTER.sub("", fold(letters)).translate(_ALIKE) or fold(name)  # a name may be all emoji

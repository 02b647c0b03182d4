"""What can be told from a line's words alone. The word lists are English; in another language they stay silent."""

import re
from collections.abc import Callable, Collection
from difflib import SequenceMatcher
from functools import lru_cache

from bot.text.topics import COMMON_WORDS

_WORD = re.compile(r"[^\s,:;.!?@>]+")

ACKNOWLEDGES = re.compile(
    r"(ok(ay)?|k|yes|yeah|y[eu]p|no(pe)?|thanks?( you)?|thx|ah|oh|hm+|lol|(ha)+|right|cool|nice|sure|well)\b", re.I
)
SAYS_ANYONE = re.compile(r"\b(any|some|every)(one|body)\b", re.I)
_THANKS = re.compile(r"\b(thanks?|thanx|thx|tnx|ty|tysm|cheers)\b", re.I)
_HUSHES = re.compile(
    r"\b(shut (up|it)|stfu|s?hush|sh{2,}|(be|keep|stay) (quiet|silent)|go away|leave (me|us) (alone|be)|get lost"
    r"|(piss|fuck|buzz|sod) off|butt out|stop (talking|replying|answering|responding|it)|that('?s| is) (enough|all)"
    r"|(not|n['’]?t) (talking to|asking|ask) (you|u)|(no ?body|no one) asked)\b"
    r"|(^\W*((ok(ay)?|please|just|now)\W+)?|,\s*)(stop|enough|quiet|silence)\b\W*(\w+\W*)?$",
    re.I,
)
_TAKES_LEAVE = re.compile(
    r"\b((good ?)?bye+|good ?night|gn|farewell|see (you|ya|u)|cya|ttyl|g[t2]g|(gotta|got to|have to) (go|run))\b"
    r"|^(night|later)\b",
    re.I,
)
_OPENS_A_QUESTION = re.compile(r"((does|has|can|is) )?(any|some)(one|body)\b|how (do|can) (i|you|we)\b", re.I)
_MANNERS: dict[str, Callable[[str], re.Match[str] | None]] = {
    "anyone": SAYS_ANYONE.search,
    "acknowledges": ACKNOWLEDGES.match,
    "thanks": _THANKS.search,
    "yes_or_no": re.compile(r"(yes|yeah?|y[eu]p|no(pe)?|nah|not|sure|i (did|do|am|have|think|don'?t))\b", re.I).match,
    "welcome": re.compile(r"\b(np|yw|no prob\w*|welcome|no worries)\b", re.I).search,
    "greets": re.compile(r"(hi|hey|hello|hiya|yo|(good )?(morning|evening))\b", re.I).match,
    "laughs": re.compile(r"\b(lol|lmao|rofl|ha(ha)+|heh\w*|xd)\b|[:;]-?[)dp]|[😂🤣💀]", re.I).search,
    "goes_on": re.compile(r"(and|but|or|so|also|then|because|like|which|with|i mean)\b|\.\.|\(", re.I).match,
    "corrects": re.compile(r"\*\w+$|\w+\*$").match,
    "you": re.compile(r"\b(you|your|u|ur)\b", re.I).search,
    "i": re.compile(r"\b(i|im|my|me)\b", re.I).search,
    "it": re.compile(r"\b(it|its|that|thats|those|they)\b", re.I).search,
    "links": re.compile(r"https?://").search,
    "commands": re.compile(r"[!/$]\w").match,
}
SHORT = 80  # characters; a longer line has more to say than thanks
GLANCE = 400  # characters, which show a line's manner


def is_question(text: str) -> bool:
    return "? " in text or text.endswith("?") or "?\n" in text or "？" in text or bool(_OPENS_A_QUESTION.match(text))


@lru_cache(maxsize=1024)
def manner_of(text: str) -> frozenset[str]:
    found = [manner for manner, shows in _MANNERS.items() if shows(text[:GLANCE])]
    return frozenset([*found, "asks"] if is_question(text) else found)


def may_part(text: str) -> bool:
    """Whether it could be a goodbye, or tell somebody to be quiet."""
    return bool(_HUSHES.search(text[:GLANCE]) or (not is_question(text) and _TAKES_LEAVE.search(text[-GLANCE:])))


def may_need_no_answer(text: str) -> bool:
    """Whether it could be just a thanks or an "ok"."""
    if len(text) > SHORT or is_question(text):
        return False
    return only_acknowledges(text) or bool(_THANKS.search(text))


def only_acknowledges(text: str) -> bool:
    return bool(ACKNOWLEDGES.fullmatch(text.rstrip(" .!")))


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


def opening_names(text: str, names: Collection[str]) -> set[str]:
    """Those of these case-folded names that the line opens with, as one does to address somebody."""
    text = text[:GLANCE].casefold().lstrip()
    if greeting := _MANNERS["greets"](text):
        text = text[greeting.end() :].lstrip(" ,")
    is_ping, text = text.startswith("@"), text.removeprefix("@")
    ends = " ,:" if is_ping else ",:"
    return {name for name in names if text.startswith(name) and text[len(name) : len(name) + 1] in ends}


def misspells(text: str, name: str) -> bool:
    """Whether the line opens or closes with nearly this case-folded name. A short one is near too many words."""
    words = _words(text) if len(name) >= 5 else ()
    return any(
        one[0] == name[0] and SequenceMatcher(None, one, name).ratio() > 0.8 for one in (*words[:1], *words[-1:])
    )

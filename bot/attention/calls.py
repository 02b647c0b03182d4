"""Whom a line calls. A name is a call, unless there is a sign that it is not; then the gate is asked."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.attention.everyday_names import ALWAYS_CAPITALISED, EVERYDAY_NAMES
from bot.attention.exchange import LINES
from bot.attention.wording import opening_names
from bot.events import Event
from bot.personas import Cast
from bot.personas.names import Mention, fold
from bot.text.echoes import is_everyday

NAMED = "named in the message"
AROUND = 24  # characters on either side of a name, which show how it is used

_JOINS = re.compile(r"\s*(,|,? ?and|,? ?or|&|/)\s*")
_HAILS = re.compile(r"(@|\b(hi|hey|hello|hiya|yo|dear)\W+)$")
_OPENS = re.compile(
    r"(^|[,.!?:;\n、。—]|\b(thanks|(thank|see) you|ok|okay|oh|so|please|sorry|bye|night|morning|evening))\W*$"
)
_CLOSES = re.compile(r"\W*$|[ *_]*[,.!?:;\n、。—]")
_AS_A_NOUN = re.compile(r"\b(an?|the|my|your|his|our|their)\s+$")


class Doubt(NamedTuple):
    reason: str
    is_likely: bool  # a call, if the gate cannot be had


class Calls(NamedTuple):
    """Both are by persona id, in the line's order."""

    sure: dict[str, str]  # and how it is called
    doubtful: dict[str, Doubt]


def calls_in(
    event: Event, cast: Cast, earlier: Sequence[Event] = (), partner: str | None = None, *, is_hushed: bool = False
) -> Calls:
    """By name or by replying. `partner` is the persona whose DM this is; `is_hushed`, that the author has parted."""
    calls = Calls({}, {})
    if event.quote and (author := event.quote.author.persona) and author in cast.personas:
        calls.sure[author] = "the message replies to its post"
    text, mentions = cast.mentions_in(event, earlier)
    is_for_a_person = bool(mentions) and _is_for_a_person(event, cast, earlier)
    for run in _runs(text, mentions):
        before, after = _around(text, run)
        is_hailed = _is_hailed(before, after)
        is_first = not any(map(str.isalnum, before))
        for mention in run:
            is_first_name = mention.name in cast.first_names
            if is_first_name and mention.name not in EVERYDAY_NAMES and is_everyday(mention.name):
                doubt = Doubt("its name may be just a word here", False)  # "Help!" does not call Help Desk
            elif is_hailed:
                doubt = None
            elif _may_be_a_word(mention.name, before, event.text, is_unvetted=is_first_name):
                doubt = Doubt("its name may be just a word here", is_first)
            elif (partner and partner not in mention.personas) or (is_hushed and not is_first):
                doubt = Doubt("it may only be spoken of", False)
            elif is_for_a_person and not is_first:
                doubt = Doubt("it is named in a message for somebody else", False)
            else:
                doubt = None
            if doubt:
                calls.doubtful.update(dict.fromkeys(mention.personas, doubt))
            else:
                calls.sure.update(dict.fromkeys(mention.personas, NAMED))
    for key in calls.sure:
        calls.doubtful.pop(key, None)
    return calls


def hailed_in(event: Event, cast: Cast, earlier: Sequence[Event] = ()) -> list[str]:
    """The ids of those whose names are set off as one does to address somebody, in the line's order."""
    text, mentions = cast.mentions_in(event, earlier)
    hailed = (run for run in _runs(text, mentions) if _is_hailed(*_around(text, run)))
    return list(dict.fromkeys(key for run in hailed for mention in run for key in mention.personas))


def _around(text: str, run: Sequence[Mention]) -> tuple[str, str]:
    start, end = run[0].start, run[-1].end
    return text[max(0, start - AROUND) : start], text[end : end + AROUND]


def _is_hailed(before: str, after: str) -> bool:
    return bool(_HAILS.search(before) or (_OPENS.search(before) and _CLOSES.match(after)))


def _runs(text: str, mentions: Sequence[Mention]) -> Iterator[Sequence[Mention]]:
    """Names in a list, such as "Will and Rose", are used alike."""
    first = 0
    for index, one in enumerate(mentions, 1):
        if index == len(mentions) or not _JOINS.fullmatch(text[one.end : mentions[index].start][:AROUND]):
            yield mentions[first:index]
            first = index


def _may_be_a_word(name: str, before: str, as_typed: str, *, is_unvetted: bool = False) -> bool:
    """Nobody chose a first name as one to call by, so it may be any word: Dungeon Master, Tavern Keeper."""
    if name in ALWAYS_CAPITALISED:
        return True
    if name not in EVERYDAY_NAMES and not (name.isascii() and (is_unvetted or _AS_A_NOUN.search(before))):
        return False
    return not re.search(rf"[\w,] {re.escape(name.title())}\b", as_typed)  # a capital in mid-sentence marks a name


def _is_for_a_person(event: Event, cast: Cast, earlier: Sequence[Event]) -> bool:
    if event.author.persona or event.pings_bot or event.room.is_dm or cast.mode == "always":
        return False
    quoted = event.quote.author if event.quote else None
    if quoted and not quoted.is_bot and not quoted.is_same(event.author):
        return True
    people = {one.author.label.casefold() for one in earlier[-LINES:] if not one.author.persona}
    people = people.union(name.casefold() for name in event.pinged) - {event.author.label.casefold()}
    its_names = {fold(name) for persona in cast for name in persona.names}
    return any(fold(name) not in its_names for name in opening_names(event.text, people))

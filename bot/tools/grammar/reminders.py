"""When and of what somebody wants to be reminded.

A time is read only beside the asking or at the line's end, so that one within the subject is not taken for it.
"""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from bot.tools.grammar.numbers import NUMBER
from bot.tools.grammar.times import SPAN, Parts, moment_of, names_a_time, opening_time, pattern

_TIMER = r"(?:timer|alarm|count ?down|time me)"
_LENGTH_FIRST, _LENGTH_AFTER = pattern(rf"(?<![\w/:.,-])({SPAN}) timer\b"), pattern(rf"\b{_TIMER} (?:for )?(?={SPAN})")
_ASKING = pattern(
    r"\b(?:(?:can|could|will|would) (?:you|u) |please |pls |(?:i (?:need|want)|i['’]d like)(?: you)?(?: to)? )*"
    r"(?:(?:remind|ping|nudge|tell|alert|message|wake) (?:me|us)(?: up)?|be reminded|give me a (?:shout|nudge|ping)"
    rf"|(?:(?:set|start|make|add|create) (?:me )?)?(?:an? )?(?:new )?(?:reminder|{_TIMER})"
    r"|(?:don['’]?t )?let me (?:know|forget))\b(?: for me)?(?:,? (?:please|pls))?[ :]*"
)
_LINK = pattern(r"^(?:[:;.!?–—-] |(?=i\b))|\b(?:to|that|about|of|for|so)\b")  # between a time and its subject
_MORE_OF_A_DELAY = pattern(rf"\W|(?:{NUMBER}|and|or|before|after|from|on|at|in)\b|\d")
_CLOSING_TIME = pattern(
    r"(?<!\bfor)(?<!\bof)(?<!\babout)(?<!\bby)(?<!\buntil)(?<!\bbefore)(?<!\bafter)(?<!\bfrom)"
    r" (?=(?:at|in|after|on|this|next|every|each|daily|everyday|tonight|tomorrow|tmrw?|[a-z]+day)\b)"
)
_ANOTHER_DAY = pattern(
    r"\b(?:every|each|daily|weekly|monthly|yearly|tomorrow|tmrw?|\d+(?:st|nd|rd|th)|\d+[/-]\d+|christmas|easter"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun|week)days?|on (?:mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)"
    r"|weeks?|weekends?|months?|years?|days|day (?:after|before)|(?:hours?|minutes?) (?:before|after)"
    r"|january|february|march|april|june|july|august|september|october|november|december"
    r"|(?:\d+ (?:of )?(?:MONTH))|(?:MONTH) \d+)\b".replace("MONTH", "jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec")
)
_COURTESY = pattern(
    r"^(?:(?:hey|hi|ok|okay|oh|so|and|also|now|um+|maybe|say|make it|how about|thanks)\b\W*)+"
    r"|(?:,? (?:please|pls|for me)|[,.?!] (?:thanks|thank you))*[ ,.:;!?]*$"
)
_OLD_REMINDERS = pattern(
    r"\breminders\b|\b(?:cancel|delete|remove|move|change|stop) (?:\w+ ){0,2}(?:reminder|timer|alarm)"
    r"|\b(?:don['’]?t|do not|stop) remind"
)


class _Wish(NamedTuple):
    about: str
    parts: Parts
    is_plain: bool  # nothing that was left unread may bear on the time


def is_about_old_reminders(text: str) -> bool:
    return bool(_OLD_REMINDERS.search(text))


def is_a_time(text: str) -> bool:
    return bool(_time_alone(text))


def reminder_in(text: str, now: datetime, answers: Sequence[str] = ()) -> dict[str, str | float] | None:
    """The arguments of `remind`, of which `about` may be empty. None unless the time is plain. `now` is theirs.

    `answers` are what they said on being asked when.
    """
    about, parts, is_plain = _wish(text)
    for given in map(_time_alone, answers):
        if "delay" in given or {"day", "clock"} <= given.keys():
            parts, is_plain = given, True
        else:
            parts = {**parts, **given}
    when = moment_of(parts, now) if is_plain else None
    return when and {"about": about, **when}


def _wish(text: str) -> _Wish:
    if "remind" not in (text := _bare(text)).lower():
        text = _LENGTH_AFTER.sub("timer in ", _LENGTH_FIRST.sub(r"timer in \1", text))
    before, after = split if len(split := _ASKING.split(text, maxsplit=1)) == 2 else ("", text)
    early, aside = opening_time(_bare(before))
    parts, rest = opening_time(after)
    is_plain, parts = early.keys().isdisjoint(parts), {**early, **parts}
    link = _LINK.search(rest)
    if rest and not (link and link.start() == 0):  # as in "at 5pm EST to pay", but not "in 5 minutes check the oven"
        if not parts or (parts.keys() == {"delay"} and not _MORE_OF_A_DELAY.match(rest)):
            link = None
        else:
            is_plain = False
    about = rest[link.end() :].strip() if link else rest
    if parts.keys() != {"delay"} and not {"day", "clock"} <= parts.keys():
        sooner, late = _closing_time(about)
        if "clock" not in parts:
            is_plain &= late.keys().isdisjoint(parts) and not names_a_time(f"{aside} {sooner}")
            about, parts = sooner, {**parts, **late}
        elif late and late.keys() <= {"day", "every"} - parts.keys() and link and link[0].lower() == "to":
            about, parts = sooner, {**parts, **late}
    if parts.keys().isdisjoint({"delay", "day", "every"}) and _ANOTHER_DAY.search(f"{aside} {about}"):
        is_plain = False  # better to ask than to be early
    return _Wish(about or aside, parts, is_plain)


def _closing_time(text: str) -> tuple[str, Parts]:
    for gap in _CLOSING_TIME.finditer(text):
        parts, rest = opening_time(text[gap.end() :])
        if parts and not rest:
            return text[: gap.start()].rstrip(","), parts
    return text, {}


def _time_alone(text: str) -> Parts:
    text = _bare(text)
    parts, rest = opening_time(f"in {text}" if re.fullmatch(SPAN, text, re.IGNORECASE) else text)
    return {} if rest else parts


def _bare(text: str) -> str:
    return _COURTESY.sub("", " ".join(text.split()))

"""The place whose time is asked for, and when and of what somebody wants to be reminded."""

import re
from datetime import datetime, time, timedelta
from functools import partial

from bot.tools.grammar.numbers import NUMBER, value_of

_pattern = partial(re.compile, flags=re.IGNORECASE)

_MINUTES = {"s": 1 / 60, "m": 1, "h": 60, "d": 24 * 60, "w": 7 * 24 * 60}
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_REPEATS = {"weekday": "weekdays", "week": "weekly", "month": "monthly", "year": "yearly"}

_PLACE = _pattern(r"\bin (?!(?:here|there|your|my|this)\b)(?:the )?((?:utc|gmt) ?[+-][\d:]+|[^\W\d][^\d,.?!]*)")
_FILLER = _pattern(r"\b(?:(?:right )?now|at the moment|today|currently|please|pls|rn|atm|btw)\b.*")
_AMOUNT = (
    rf"(half an? |{NUMBER} ?|an? )(and a half )?"
    r"(seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|weeks?|(?<=\d)[smhd])(?![a-z])( and a half)?"
)
_SPAN = rf"(?:{_AMOUNT}(?:,? and | )?){{1,3}}"
_DELAY = _pattern(rf"\b(?:in|after) (?:about )?{_SPAN}")
_LENGTH = _pattern(rf"\b(?:for )?{_SPAN}")
_TIMER = _pattern(r"\b(?:timer|alarm|count ?down)\b")
_CLOCK = _pattern(
    rf"\b(?:(?:at|for) )?(?:(?P<word>noon|midday|midnight)|(?P<hour>{NUMBER})(?:[:.](?P<minute>[0-5]\d))? ?"
    r"(?P<half>[ap])\.?m|(?P<hour24>[01]?\d|2[0-3]):(?P<minute24>[0-5]\d))\b"
    rf"|\bat (?P<bare>{NUMBER})\b(?: o'?clock)?"
)
_PART_OF_DAY = _pattern(r"\b(?:in the |this )?(morning|afternoon|evening|(?:to)?night)\b")
_DAY = _pattern(rf"\b(?:on |this |next )?(today|tomorrow|{'|'.join(_DAYS)})\b")
_EVERY = _pattern(rf"\b(?:daily|(?:every|each) (day|morning|evening|night|{'|'.join([*_REPEATS, *_DAYS])}))\b")
_UNREAD_TIME = _pattern(
    r"\b(?:every|\d+(?:st|nd|rd|th)|\d+[/-]\d+|next (?:week|month|year)|weekend|day after|utc|gmt|[ecmp][sd]t|ces?t|bst"
    r"|january|february|march|april|may \d+|june|july|august|september|october|november|december)\b"
)
_ASKING = _pattern(
    r"^.*?\b(?:(?:remind|ping|nudge|tell) (?:me|us)|reminded|reminder|timer|alarm|count ?down|let me (?:know|forget))\b"
    r"(?: for me)?[ ,:]*(?:(?:to|that|about|of|for)\b)?"
)
_OLD_REMINDERS = _pattern(
    r"\breminders\b|\b(?:cancel|delete|remove|move|change|stop) (?:\w+ ){0,2}(?:reminder|timer|alarm)"
)


def place_in(text: str) -> str | None:
    found = _PLACE.search(text)
    return (_FILLER.sub("", found[1]).strip() or None) if found else None


def is_about_old_reminders(text: str) -> bool:
    return bool(_OLD_REMINDERS.search(text))


def reminder_in(text: str, now: datetime) -> dict[str, str | float] | None:
    """The arguments of `remind`, of which `about` may be empty. None unless the time is plain. `now` is theirs."""
    when: dict[str, str | float] = {}
    if delay := _DELAY.search(text) or (_TIMER.search(text) and _LENGTH.search(text)):
        minutes = sum(map(_minutes, re.finditer(_AMOUNT, delay[0], re.IGNORECASE)))
        text = text.replace(delay[0], " ", 1)
        if minutes >= _MINUTES["d"] and _CLOCK.search(text):  # "in two days at noon"
            now += timedelta(minutes=minutes)
            text += " today"
        else:
            when["in_minutes"] = minutes
    if not when:
        if not (clock := _CLOCK.search(text)) or (hour := _time_of_day(clock, text)) is None:
            return None
        when["at"] = _first_time(hour, text, now)
        if every := _EVERY.search(text):
            unit = (every[1] or "").lower()
            when["repeat"] = "weekly" if unit in _DAYS else _REPEATS.get(unit, "daily")
        for read in (_CLOCK, _EVERY, _DAY, _PART_OF_DAY):
            text = read.sub(" ", text, count=1)
        if _UNREAD_TIME.search(text) or _DAY.search(text):  # better to ask than to be early
            return None
    elif re.search(r"\bevery\b", text, re.IGNORECASE):
        return None
    about = _ASKING.sub("", " ".join(text.split()))
    return {"about": re.sub(r"(?i)\b(?:please|pls|thanks)\W*$", "", about).strip(" ,.:;!?"), **when}


def _minutes(amount: re.Match[str]) -> float:
    count = 0.5 if amount[1].lower().startswith("half") else value_of(amount[1].strip())
    return (count + (0.5 if amount[2] or amount[4] else 0)) * _MINUTES[amount[3][0].lower()]


def _time_of_day(clock: re.Match[str], text: str) -> time | None:
    """None for "at 7", which may be either."""
    if clock["word"]:
        return time(0 if clock["word"].lower() == "midnight" else 12)
    written = clock["hour"] or clock["hour24"] or clock["bare"]
    if not (number := value_of(written)).is_integer() and not clock["half"]:
        return None
    hour = int(number)
    minute = int(clock["minute"] or clock["minute24"] or written.partition(".")[2].ljust(2, "0"))
    part = _PART_OF_DAY.search(text)
    half = (clock["half"] or "").lower() or (part and ("a" if part[1].lower() == "morning" else "p"))
    if hour > 23 or minute > 59:
        return None
    if hour > 12 or written.startswith("0"):
        return time(hour, minute)
    if half and (clock["half"] or hour != 12):
        return time(hour % 12 + 12 * (half == "p"), minute)
    return time(hour, minute) if clock["hour24"] else None


def _first_time(hour: time, text: str, now: datetime) -> str:
    if not (found := _DAY.search(text)):
        return f"{hour:%H:%M}"
    if (day := found[1].lower()) in _DAYS:
        days = (_DAYS.index(day) - now.weekday()) % 7 or (7 if hour <= now.time() or "next" in found[0] else 0)
    else:
        days = int(day == "tomorrow")
    return f"{now + timedelta(days):%Y-%m-%d} {hour:%H:%M}"

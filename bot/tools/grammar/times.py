"""Times as people say them, and the place whose time is asked for."""

import re
from collections.abc import Mapping
from datetime import datetime, time, timedelta

from bot.tools.grammar.numbers import NUMBER, value_of


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


Parts = Mapping[str, re.Match[str]]  # of one time, such as its day and its clock

_MINUTES = {"s": 1 / 60, "m": 1, "h": 60, "d": 24 * 60, "w": 7 * 24 * 60}
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_REPEATS = {"weekday": "weekdays", "week": "weekly", "month": "monthly", "year": "yearly"}
_DAY, _PART_OF_DAY = "|".join(_DAYS), "morning|afternoon|evening|night"
_END_OF_NIGHT = time(6)

_AMOUNT = pattern(
    rf"(half an? |{NUMBER} ?|an? )(and a half )?"
    r"(seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|weeks?|(?<=\d)[smhd])(?![a-z])( and a half)?"
)
SPAN = rf"{_AMOUNT.pattern}(?:(?:,? and | )?{_AMOUNT.pattern}){{0,2}}"
_PARTS = {
    "delay": pattern(rf"\b(?:in|after) (?:about )?{SPAN}(?: from now)?"),
    "clock": pattern(
        rf"\b(?:(?:at|for) )?(?:(?P<word>noon|midday|midnight)\b|(?P<hour>{NUMBER})(?:[:.](?P<minute>[0-5]\d))? ?"
        r"(?P<half>[ap])(?:m\b|\.m\b\.?)|(?P<hour24>[01]?\d|2[0-3]):(?P<minute24>[0-5]\d)\b)"
        rf"|\bat (?P<bare>{NUMBER})\b(?: o'?clock)?"
    ),
    "every": pattern(rf"\b(?:daily|(?:every ?|each )(day|{_PART_OF_DAY}|{'|'.join(_REPEATS)}|{_DAY}))\b"),
    "day": pattern(rf"\b(?:on |for |this |(?P<next>next ))?(?P<day>today|tomorrow|tmrw?|{_DAY})\b"),
    "part": pattern(rf"\b(?:in the |this |at |to)?({_PART_OF_DAY})\b"),
}

_PLACE = pattern(r"\bin (?!(?:here|there|your|my|this)\b)(?:the )?((?:utc|gmt) ?[+-][\d:]+|[^\W\d][^\d,.?!]*)")
_FILLER = pattern(r"\b(?:(?:right )?now|at the moment|today|currently|please|pls|rn|atm|btw)\b.*")
_NOT_NOW = pattern(r"\b(?:tomorrow|yesterday|until|till|ago|from now|next|will (?:it|the)|was (?:it|the))\b")


def place_in(text: str) -> str | None:
    found = _PLACE.search(_PARTS["delay"].sub("", text))
    return (_FILLER.sub("", found[1]).strip() or None) if found else None


def is_about_another_time(text: str) -> bool:
    return bool(_NOT_NOW.search(text)) or names_a_time(text)


def names_a_time(text: str) -> bool:
    return any(_PARTS[name].search(text) for name in ("delay", "clock"))


def opening_time(text: str) -> tuple[Parts, str]:
    """The parts of a time with which it opens, each at most once, and the rest."""
    parts: dict[str, re.Match[str]] = {}
    while True:
        text = text.lstrip(" ,")
        found = ((name, match) for name, part in _PARTS.items() if name not in parts and (match := part.match(text)))
        if not (one := next(found, None)):
            return parts, text
        parts[one[0]], text = one[1], text[one[1].end() :]


def moment_of(parts: Parts, now: datetime) -> dict[str, str | float] | None:
    """As the arguments of `remind`. None unless the parts name one moment."""
    if delay := parts.get("delay"):
        minutes = sum(map(_minutes, _AMOUNT.finditer(delay[0])))
        if len(parts) == 1:
            return {"in_minutes": minutes}
        if minutes % _MINUTES["d"] or minutes > 1000 * _MINUTES["d"] or parts.keys() & {"day", "every"}:
            return None
        now += timedelta(minutes=minutes)  # "in two days at noon"
    every = (parts["every"][1] or "day").lower() if "every" in parts else ""
    part = parts["part"][1].lower() if "part" in parts else every if every in _PART_OF_DAY.split("|") else ""
    if "clock" not in parts or (hour := _time_of_day(parts["clock"], part)) is None:
        return None
    day = parts["day"]["day"].lower() if "day" in parts else every if every in _DAYS else ""
    is_overnight = hour < _END_OF_NIGHT and (part == "night" or bool(parts["clock"]["word"]))  # of the day that it ends
    if day in _DAYS:
        is_past = (hour <= now.time() and not is_overnight) or ("day" in parts and parts["day"]["next"])
        days = (_DAYS.index(day) - now.weekday()) % 7 or (7 if is_past else 0)
    else:
        days = int(day not in ("", "today"))
    date = f"{now + timedelta(days + is_overnight):%Y-%m-%d} " if day or delay else ""
    repeat = {"repeat": "weekly" if every in _DAYS else _REPEATS.get(every, "daily")} if every else {}
    return {"at": f"{date}{hour:%H:%M}", **repeat}


def _minutes(amount: re.Match[str]) -> float:
    count = 0.5 if amount[1].lower().startswith("half") else value_of(amount[1].strip())
    return (count + (0.5 if amount[2] or amount[4] else 0)) * _MINUTES[amount[3][0].lower()]


def _time_of_day(clock: re.Match[str], part: str) -> time | None:
    """None for "at 7" or "at 7:30", which may be either."""
    if clock["word"]:
        return time(0 if clock["word"].lower() == "midnight" else 12)
    written, half = clock["hour"] or clock["hour24"] or clock["bare"], (clock["half"] or "").lower()
    if (number := value_of(written)) >= 24 or not (number.is_integer() or half):
        return None
    hour = int(number)
    if (minute := int(clock["minute"] or clock["minute24"] or written.partition(".")[2].ljust(2, "0"))) > 59:
        return None
    if hour > 12:
        return None if half == "a" else time(hour, minute)
    if not half and written.startswith("0"):
        return time(hour, minute)
    if not half and part:
        half = "a" if part == "morning" or (part == "night" and hour % 12 < _END_OF_NIGHT.hour) else "p"
    if half:
        return time(hour % 12 + 12 * (half == "p"), minute)
    return time(hour, minute) if clock["hour24"] and hour == 12 else None

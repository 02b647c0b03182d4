"""The stretch of time that a question names, in English and UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

_MONTHS = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
_MONTH = rf"(?P<month>{_MONTHS}|nov(?:ember)?|dec(?:ember)?)\b\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b", r"(?P<year>(?:19|20)\d\d)"
_UNIT = "(?P<unit>day|week|month|year)"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBERS = ("this", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNTS = {word: n for n, word in enumerate(_NUMBERS)} | {"a": 1, "last": 1, "yesterday": 1, "last night": 1}

_PHRASES = [  # the most exact first
    re.compile(rf"\b{phrase}(?!\w)", re.IGNORECASE | re.ASCII)
    for phrase in (
        rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)",
        rf"{_DAY} (?:of )?{_MONTH},? ?{_YEAR}",
        rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"on (?:the )?{_DAY} (?:of )?{_MONTH}",
        rf"(?:in|during|of|last|early|late) {_MONTH}",  # alone, "may" and "march" are verbs and "April" is a name
        rf"(?:in|during|of) {_YEAR}",
        rf"(?P<count>\d{{1,3}}|a|{'|'.join(_NUMBERS[1:])}) {_UNIT}s? ago",
        rf"(?P<count>last|this) {_UNIT}",
        rf"(?:last|on) (?P<weekday>{'|'.join(_WEEKDAYS)})",
        r"(?P<count>yesterday|last night)",
        r"(?:today|this morning)",
    )
]


class Period(NamedTuple):
    start: float
    end: float


def split_period(text: str, now: float) -> tuple[Period | None, str]:
    """The period that the text names, if any, and the rest of the text."""
    today = datetime.fromtimestamp(now, UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    for match in filter(None, (phrase.search(text) for phrase in _PHRASES)):
        parts = {name: value.lower() for name, value in match.groupdict().items() if value}
        with suppress(ValueError):  # the 31st of February
            start, unit = _named(parts, today) if parts.keys() & {"year", "month"} else _counted_back(parts, today)
            period = Period(start.timestamp(), _shifted(start, unit, 1).timestamp())
            return period, text[: match.start()] + text[match.end() :]
    return None, text


def _named(parts: dict[str, str], today: datetime) -> tuple[datetime, str]:
    name, day = parts.get("month", "1"), int(parts.get("day", 1))
    month = int(name) if name.isdigit() else _MONTH_NAMES.index(name[:3]) + 1
    year = int(parts.get("year", today.year - ((month, day) > (today.month, today.day))))
    return datetime(year, month, day, tzinfo=UTC), next(unit for unit in ("day", "month", "year") if unit in parts)


def _counted_back(parts: dict[str, str], today: datetime) -> tuple[datetime, str]:
    if "weekday" in parts:
        return today - timedelta((today.weekday() - _WEEKDAYS.index(parts["weekday"])) % 7 or 7), "day"
    unit, count = parts.get("unit", "day"), parts.get("count", "0")
    starts = {
        "day": today,
        "week": today - timedelta(today.weekday()),
        "month": today.replace(day=1),
        "year": today.replace(month=1, day=1),
    }
    return _shifted(starts[unit], unit, -(int(count) if count.isdigit() else _COUNTS[count])), unit


def _shifted(start: datetime, unit: str, count: int) -> datetime:
    if unit in ("day", "week"):
        return start + timedelta(count * (7 if unit == "week" else 1))
    year, month = divmod(start.year * 12 + start.month - 1 + count * (12 if unit == "year" else 1), 12)
    return start.replace(year=year, month=month + 1)

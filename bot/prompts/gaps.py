"""Marking in a transcript where time has passed."""

import re

from bot.clock import DAY, HOUR
from bot.events import Event

MISSED = "[you missed what happened next, until later]"  # in the shape of a mark, so that nobody can write it

# Each with its length, and the fewest that are counted in it.
_UNITS = (("year", 365 * DAY, 2), ("month", 30 * DAY, 2), ("day", DAY, 1), ("hour", HOUR, 1))
_LIKE_A_MARK = re.compile(r"[\[［]([^\[\]［］]{0,40}later[^\[\]［］]{0,10})[\]］]", re.IGNORECASE)


def gap(before: Event, after: Event) -> str:
    """Empty if it is short. It depends on nothing but these two, so a transcript's opening stays as it was cached."""
    seconds = after.at - before.at
    for unit, length, fewest in _UNITS:
        if seconds >= fewest * length:
            count = round(seconds / length)
            return f"[{count} {unit}{'s' * (count > 1)} later]"
    return ""


def without_marks(text: str) -> str:
    """Whoever writes what looks like a mark gets round brackets."""
    return _LIKE_A_MARK.sub(r"(\1)", text)

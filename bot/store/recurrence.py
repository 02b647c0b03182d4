"""When something that recurs is next due."""

from calendar import monthrange
from datetime import date, datetime, timedelta
from itertools import count
from typing import Literal

Recurrence = Literal["daily", "weekdays", "weekly", "monthly", "yearly"]


def next_time(first: datetime, recurrence: Recurrence, after: float) -> float:
    """At the same hour by the wall clock, whatever summer time does. A short month has it on its last day."""
    start = max(first.date(), datetime.fromtimestamp(after, first.tzinfo).date())
    days = (day for day in (start + timedelta(days) for days in count()) if _falls_on(day, first, recurrence))
    return next(when for day in days if (when := datetime.combine(day, first.timetz()).timestamp()) > after)


def _falls_on(day: date, first: date, recurrence: Recurrence) -> bool:
    is_its_date = day.day == min(first.day, monthrange(day.year, day.month)[1])
    return {
        "daily": True,
        "weekdays": day.weekday() < 5,
        "weekly": day.weekday() == first.weekday(),
        "monthly": is_its_date,
        "yearly": is_its_date and day.month == first.month,
    }[recurrence]

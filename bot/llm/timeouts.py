"""When to give up on one attempt."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from math import inf

from bot.clock import Clock
from bot.llm.errors import TransientError
from bot.llm.messages import Tag

USUAL_SECONDS, LEAST_SECONDS = 25, 5
_HURRIED = {"gate": 10, "classifier": 10}  # their callers wait for 20 s in all


def silence_allowed(tag: Tag, now: float) -> float:
    """For a model with another behind it, which needs its share of the turn."""
    half_of_the_rest = (tag.deadline - now) / 2 if tag.deadline > now else inf
    return max(min(_HURRIED.get(tag.purpose, USUAL_SECONDS), half_of_the_rest), LEAST_SECONDS)


@asynccontextmanager
async def in_time(clock: Clock, *, whole: float, silence: float) -> AsyncIterator[Callable[[], None]]:
    """Raise TransientError if the block runs too long, or goes too long without calling what it is given."""
    began = stirred = clock.now()
    cancel = None

    def stir() -> None:
        nonlocal stirred
        stirred = clock.now()

    def watch() -> None:
        nonlocal cancel
        if (due := min(began + whole, stirred + silence)) <= clock.now():
            scope.reschedule(0)
        elif due < inf:
            cancel = clock.call_at(due, watch)

    try:
        async with asyncio.timeout(None) as scope:
            watch()
            yield stir
    except TimeoutError:
        raise TransientError(f"no answer within {clock.now() - began:.0f} s") from None
    finally:
        if cancel:
            cancel()

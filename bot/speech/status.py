"""The one line that says what a slow turn is doing, and goes away."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bot.clock import Cancel
from bot.personas import Persona
from bot.scenes import Turn
from bot.scheduler import Scheduler
from bot.venue import Post, Venue, VenueError

SLOW_SECONDS = 6


@contextmanager
def status_line(turn: Turn, persona: Persona, venue: Venue, scheduler: Scheduler) -> Iterator[None]:
    posting: list[asyncio.Task[str]] = []
    is_over = False
    cancel: Cancel

    async def show() -> None:
        nonlocal cancel
        if is_over:
            return
        if turn.doing:
            line = Post(text=f"{persona.name} is {turn.doing}…", is_small_print=True)
            posting.append(asyncio.create_task(venue.post(turn.room, line)))
        else:  # a slow plain reply has the typing indicator
            cancel = scheduler.at(scheduler.clock.now() + SLOW_SECONDS, show)

    async def remove() -> None:
        with suppress(VenueError):
            await venue.delete(turn.room, await posting[0])

    cancel = scheduler.at(scheduler.clock.now() + SLOW_SECONDS, show)
    try:
        yield
    finally:
        is_over = True
        cancel()
        if posting:
            scheduler.soon(remove())

"""The one line that says what a slow turn is doing, and goes away."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bot.clock import sleep
from bot.events import Room
from bot.personas import Persona
from bot.scheduler import Scheduler
from bot.turns import Draft
from bot.venue import Post, Venue, VenueError
from bot.wording import say

SLOW_SECONDS = 6


@contextmanager
def status_line(draft: Draft, room: Room, persona: Persona, venue: Venue, scheduler: Scheduler) -> Iterator[None]:
    """A slow plain reply is doing nothing besides writing, and has only the typing indicator."""
    slow_at = scheduler.clock.now() + SLOW_SECONDS

    async def show() -> asyncio.Task[str]:
        await sleep(scheduler.clock, slow_at - scheduler.clock.now())
        line = Post(text=say("notices.status", persona=persona.name, doing=await draft.doing()), is_small_print=True)
        return asyncio.create_task(venue.post(room, line))  # which must not be cut off, or the line would stay

    async def remove(posting: asyncio.Task[str]) -> None:
        with suppress(VenueError):
            await venue.delete(room, await posting)

    showing = asyncio.create_task(show())
    try:
        yield
    finally:
        if not showing.cancel():
            scheduler.soon(remove(showing.result()))

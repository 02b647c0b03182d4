"""Live: the room's lines, with what the cast made of each, and its temperatures."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.sse import EventSourceResponse

from bot.api import VenueError
from bot.dashboard.denial import DeniedError
from bot.dashboard.live.view import view_for
from bot.dashboard.rendering import page
from bot.dashboard.visit import Here, still_here

BEAT_SECONDS = 5  # time alone changes the page, since personas cool
GATHER_SECONDS = 0.05  # changes come in bursts
REST_SECONDS = 0.5  # or less, to keep up with a venue whose replies grow faster

router = APIRouter()


@router.get("/rooms/{room}/live")
async def live(visit: Here) -> Response:
    return page(visit, "live/index.html", held=(), **vars(await view_for(visit)))


@router.get("/rooms/{room}/live/now")
async def now(visit: Here, held: Annotated[str, Query(max_length=1000)] = "") -> Response:
    """The parts that change. A line comes empty if the page holds that version of it."""
    return page(visit, "live/now.html", held=set(held.split("-")), **vars(await view_for(visit)))


async def _watching(visit: Here) -> AsyncIterator[asyncio.Event]:
    visit.check_served()
    with visit.site.watchers.watch(visit.caller.room.id, visit.caller.author.id) as changed:
        yield changed


@router.get("/rooms/{room}/live/changes", response_class=EventSourceResponse)
async def changes(
    request: Request, visit: Here, changed: Annotated[asyncio.Event, Depends(_watching)]
) -> AsyncIterator[str]:
    """Says that something has changed, and never what."""
    rest = min(REST_SECONDS, visit.hearth.venue.seconds_between_edits or REST_SECONDS)
    with suppress(DeniedError, VenueError):
        while not (visit.site.watchers.is_closed or (await still_here(request, visit)).why_unserved):
            changed.clear()
            yield "changed"
            await visit.site.watchers.rest(rest)
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), BEAT_SECONDS)
            await visit.site.watchers.rest(GATHER_SECONDS)

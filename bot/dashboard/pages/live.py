"""Live: the room's lines, with what the cast made of each, and its temperatures."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.sse import EventSourceResponse

from bot.api import Refusal, VenueError
from bot.dashboard.denial import DeniedError
from bot.dashboard.live.curves import chart_of
from bot.dashboard.live.feed import entries_for
from bot.dashboard.rendering import page
from bot.dashboard.visit import Here, Visit, still_here
from bot.dashboard.words import WORDS
from bot.scenes import Verdict

BEAT_SECONDS = 5  # time alone changes the page, since personas cool
GATHER_SECONDS = 0.05  # changes come in bursts
REST_SECONDS, PLAYGROUND_REST_SECONDS = 0.5, 0.15

router = APIRouter()


@router.get("/rooms/{room}/live")
async def live(visit: Here) -> Response:
    return page(visit, "live.html", held=(), **await _view(visit))


@router.get("/rooms/{room}/live/now")
async def now(visit: Here, held: Annotated[str, Query(max_length=1000)] = "") -> Response:
    """The parts that change. A line comes empty if the page holds that version of it."""
    return page(visit, "live_now.html", held=set(held.split("-")), **await _view(visit))


async def _watching(visit: Here) -> AsyncIterator[asyncio.Event]:
    if why := _why_unserved(visit):
        raise DeniedError(403, "commands.not_served", why=why)
    with visit.site.watchers.watch(visit.caller.room.id, visit.caller.author.id) as changed:
        yield changed


@router.get("/rooms/{room}/live/changes", response_class=EventSourceResponse)
async def changes(
    request: Request, visit: Here, changed: Annotated[asyncio.Event, Depends(_watching)]
) -> AsyncIterator[str]:
    """Says that something has changed, and never what."""
    with suppress(DeniedError, VenueError):
        while not (visit.site.watchers.is_closed or _why_unserved(await still_here(request, visit))):
            changed.clear()
            yield "changed"
            await visit.site.watchers.rest(PLAYGROUND_REST_SECONDS if visit.site.playground else REST_SECONDS)
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), BEAT_SECONDS)
            await visit.site.watchers.rest(GATHER_SECONDS)


def _why_unserved(visit: Visit) -> str | None:
    return visit.hearth.privacy.access.refusal(visit.caller.author, visit.caller.room)


async def _view(visit: Visit) -> dict[str, object]:
    """With the checks of /heat for the chart, and those of /why for the rest."""
    engine, room = visit.hearth.engine, visit.caller.room
    if why := _why_unserved(visit):
        return {"refusal": Refusal("commands.not_served", {"why": why}), "chart": None, "entries": []}
    if not visit.caller.may_use("heat"):
        return {"refusal": Refusal("commands.switched_off", {"name": "heat"}), "chart": None, "entries": []}
    if not (visit.caller.may_read_back and visit.caller.may_use("why")):
        is_off = visit.caller.may_read_back
        refusal = Refusal("commands.switched_off" if is_off else "live.needs_history", {"name": "why"}, catalogue=WORDS)
        return {"refusal": refusal, "chart": chart_of(visit.hearth, room, ()), "entries": []}
    entries, cast, turns = await entries_for(visit), visit.hearth.casts.at(room), engine.turns.of(room.id)
    due = [key for turn in turns[:1] for key in turn.trace.who(Verdict.SPEAK)[len(turn.life.spoken) :]]
    return {
        "refusal": None,
        "chart": chart_of(visit.hearth, room, engine.scenes[room.id].traces),
        "entries": entries,
        "cast": cast,
        "closed": engine.attention.why_closed(cast),
        "is_busy": bool(turns),
        "writer": cast.personas.get(due[0]) if due else None,
    }

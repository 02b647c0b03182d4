"""Tuning: when the cast speaks here, and what a change to that would do."""

from fastapi import APIRouter, Response

from bot.dashboard.rendering import page
from bot.dashboard.tuning import sources
from bot.dashboard.tuning.causes import own_values
from bot.dashboard.visit import Managing
from bot.personas.cast import LARGE_SERVER
from bot.personas.profiles import profile_by_name

ENOUGH_LINES = 20  # with fewer, the sample shows more than the room's own chat

router = APIRouter()


@router.get("/rooms/{room}/tuning")
async def tuning(visit: Managing) -> Response:
    hearth, room = visit.hearth, visit.caller.room
    profiles = hearth.casts.library.profiles
    heard = sum(not event.author.persona for event in hearth.engine.scenes[room.id].events)
    picked = hearth.choices.at(room).profiles
    return page(
        visit,
        "tuning.html",
        shown=await visit.run("server show"),
        own=hearth.choices.own(room.server, room.id),
        parent=hearth.choices.own(room.server, room.parent or room.id),
        server=hearth.choices.own(room.server),
        cast=hearth.casts.at(room),
        everybody=hearth.casts.of(room.server),
        profiles=profiles,
        kept={one.name: own_values(one) for one in hearth.casts.at(room) if own_values(one) and one.id not in picked},
        named=profile_by_name(profiles, room.name, room.parent_name),
        is_large=room.server_size > LARGE_SERVER,
        source="recent" if visit.caller.may_read_back and heard >= ENOUGH_LINES else "sample",
        limits=sources,
    )

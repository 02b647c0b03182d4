"""Moderation: the questions that wait for a moderator, what the cast remembers, and the switches on both."""

from functools import partial

from fastapi import APIRouter, Response

from bot.controls.deferred import is_private
from bot.dashboard.names import room_name
from bot.dashboard.rendering import page
from bot.dashboard.visit import Moderating

router = APIRouter()


@router.get("/rooms/{room}/moderation")
async def moderation(visit: Moderating) -> Response:
    rooms = visit.member.rooms()
    return page(
        visit,
        "moderation.html",
        waiting=await visit.run("deferred list"),
        server=await visit.run("server show") if visit.caller.is_manager else None,
        muted_until=visit.muted_until,
        cast=visit.hearth.casts.of(visit.caller.room.server),
        room_name=partial(room_name, visit),
        room_names={one.id: one.name for one in rooms},
        private_rooms=[one for one in rooms if is_private(one) and not one.parent],
    )

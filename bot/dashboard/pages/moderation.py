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
    hearth, room, rooms = visit.hearth, visit.caller.room, visit.member.rooms()
    muted_until = hearth.casts.at(room).muted_until
    return page(
        visit,
        "moderation.html",
        waiting=await visit.run("deferred list"),
        server=await visit.run("server show") if visit.caller.is_manager else None,
        muted_until=muted_until if muted_until > hearth.scheduler.clock.now() else None,
        cast=hearth.casts.of(room.server),
        room_name=partial(room_name, visit),
        room_names={one.id: one.name for one in rooms},
        private_rooms=[one for one in rooms if is_private(one) and not one.parent],
    )

"""Stories: the scene that is being played in this room."""

from contextlib import suppress

from fastapi import APIRouter, Response

from bot.api import VenueError
from bot.clock import HOUR
from bot.dashboard.rendering import page
from bot.dashboard.visit import Here, Visit

router = APIRouter()


@router.get("/rooms/{room}/stories")
async def stories(visit: Here) -> Response:
    scene = await visit.run("scene status")
    known = await visit.run("scene who")  # and not `scene world`, which sets a model to work
    players = [one for one in known.as_data().get("witnesses", ()) if one.is_player]
    names = {one.id: one.name or await _name_of(visit, one.id) for one in players}
    if (master := scene.as_data().get("game_master")) and master not in names:
        names[master] = await _name_of(visit, master)
    cast = visit.hearth.casts.at(visit.caller.room).personas
    return page(visit, "stories/index.html", scene=scene, known=known, names=names, cast=cast)


async def _name_of(visit: Visit, account: str) -> str:
    """As Discord would show a mention. Empty if they have left, or it cannot be told."""
    room = visit.caller.room
    with suppress(VenueError):
        member = await visit.site.members.member(room.server, account, max_age=HOUR)
        if member and (caller := member.caller_in(room.id)):
            return caller.author.name
    return ""

"""Stories: the scene that is being played in this room."""

from fastapi import APIRouter, Response

from bot.dashboard.rendering import page
from bot.dashboard.visit import Here

router = APIRouter()


@router.get("/rooms/{room}/stories")
async def stories(visit: Here) -> Response:
    scene = await visit.run("scene status")
    known = await visit.run("scene who")  # and not `scene world`, which sets a model to work
    names = {one.id: one.name for one in known.as_data().get("witnesses", ()) if one.is_player}
    cast = visit.hearth.casts.at(visit.caller.room).personas
    return page(visit, "stories/index.html", scene=scene, known=known, names=names, cast=cast)

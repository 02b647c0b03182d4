"""My data: what the cast keeps of whoever is looking."""

from fastapi import APIRouter, Response

from bot.dashboard.rendering import page
from bot.dashboard.visit import Here

router = APIRouter()


@router.get("/rooms/{room}/me")
async def my_data(visit: Here) -> Response:
    return page(
        visit, "me.html", privacy=await visit.run("privacy"), cast=visit.hearth.casts.of(visit.caller.room.server)
    )

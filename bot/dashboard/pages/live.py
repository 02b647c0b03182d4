"""Live: the room's lines, with what the cast made of each, and its temperatures."""

from fastapi import APIRouter, Response

from bot.dashboard.rendering import page
from bot.dashboard.visit import Here

router = APIRouter()


@router.get("/rooms/{room}/live")
async def live(visit: Here) -> Response:
    return page(visit, "live.html", heat=await visit.run("heat"))

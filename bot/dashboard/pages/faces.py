"""A persona's picture. One at a web address is not shown, as its host would learn who is looking."""

import asyncio

from fastapi import APIRouter, Response

from bot.dashboard.denial import DeniedError
from bot.dashboard.visit import Here
from bot.personas.pictures import read_picture, thumbnail

router = APIRouter()


@router.get("/rooms/{room}/faces/{persona}")
async def face(visit: Here, persona: str) -> Response:
    cast = visit.hearth.casts.of(visit.caller.room.server)
    avatar = next((one.avatar for one in cast if one.id == persona), None)
    if not avatar or avatar.startswith(("http://", "https://")):
        raise DeniedError(404, "dashboard.not_found")
    try:
        picture = await asyncio.to_thread(lambda: thumbnail(read_picture(avatar)))
    except (OSError, ValueError):
        raise DeniedError(404, "dashboard.not_found") from None
    return Response(picture, media_type="image/png", headers={"Cache-Control": "private, max-age=3600"})

"""A persona's picture. One at a web address is not shown, as its host would learn who is looking."""

import asyncio
from functools import lru_cache
from pathlib import Path

from fastapi import APIRouter, Response

from bot.dashboard.denial import DeniedError
from bot.dashboard.visit import Here
from bot.personas.pictures import read_picture, thumbnail
from bot.personas.schema import is_web_address

router = APIRouter(tags=["rooms"])


@router.get("/rooms/{room}/faces/{persona}", response_class=Response, responses={200: {"content": {"image/png": {}}}})
async def read_face(visit: Here, persona: str) -> Response:
    """The picture of the persona with that id, as a small square PNG. 404 if it has none, or only a link to one."""
    visit.check_served()
    avatar = visit.persona(persona).avatar
    if not avatar or is_web_address(avatar):
        raise DeniedError(404, "dashboard.not_found")
    try:
        is_upload = avatar.startswith("data:")  # which was made small as it was saved
        picture = read_picture(avatar) if is_upload else await asyncio.to_thread(_thumbnail_of, avatar)
    except (OSError, ValueError):
        raise DeniedError(404, "dashboard.not_found") from None
    return Response(picture, media_type="image/png", headers={"Cache-Control": "private, max-age=3600"})


def _thumbnail_of(file: str) -> bytes:
    return _thumbnail(file, Path(file).stat().st_mtime_ns)


@lru_cache(maxsize=128)  # of at most 66 kB each
def _thumbnail(file: str, _changed_at: int) -> bytes:
    return thumbnail(read_picture(file))

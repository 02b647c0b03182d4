"""Signing in and out, and the way from there to a room."""

from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from bot.dashboard.denial import DeniedError
from bot.dashboard.door import SESSION_SECONDS
from bot.dashboard.rendering import bare_page
from bot.dashboard.visit import Holder, SignedIn, TheSite, address_of

router = APIRouter()


class Entry(BaseModel):
    code: str = Field(max_length=100)


@router.get("/")
async def home(site: TheSite, holder: Holder, member: SignedIn) -> Response:
    open_rooms = [room.id for room in member.rooms() if holder.is_adult or not room.is_adult]
    rooms = [holder.room] if member.caller_in(holder.room) else open_rooms
    if not rooms:
        raise DeniedError(403, "dashboard.no_rooms")
    return RedirectResponse(f"{site.root}/rooms/{quote(rooms[0], safe='')}/live", 303)


@router.get("/enter")
async def doorstep(site: TheSite) -> Response:
    return bare_page(site, "enter.html")


@router.post("/enter")
async def enter(site: TheSite, request: Request, entry: Entry) -> Response:
    if not (key := site.door.enter(entry.code)):
        site.rates.count("strangers", address_of(request))
        raise DeniedError(401, "dashboard.link_used")
    site.door.leave(request.cookies.get(site.cookie, ""))  # the one that this replaces
    response, is_secure = Response(status_code=204), site.address.scheme == "https"
    response.set_cookie(site.cookie, key, int(SESSION_SECONDS), path=site.root or "/", secure=is_secure, httponly=True)
    return response


@router.post("/leave")
async def leave(site: TheSite, request: Request) -> Response:
    site.door.leave(request.cookies.get(site.cookie, ""))
    response = Response(status_code=204)
    response.delete_cookie(site.cookie, path=site.root or "/", secure=site.address.scheme == "https")
    return response

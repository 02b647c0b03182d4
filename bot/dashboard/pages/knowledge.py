"""Knowledge: what the cast answers from, and what it could not answer."""

from fastapi import APIRouter, Request, Response

from bot.api import HasArchive
from bot.dashboard.rendering import page
from bot.dashboard.visit import Moderating

router = APIRouter()


@router.get("/rooms/{room}/knowledge")
async def knowledge(request: Request, visit: Moderating, question: str = "", containing: str = "") -> Response:
    is_manager = visit.caller.is_manager
    # A search may pay for an embedding, so another site's link only fills in the question.
    is_asked = question.strip() and request.headers.get("sec-fetch-site") not in ("cross-site", "same-site")
    return page(
        visit,
        "knowledge/index.html",
        listing=await visit.run("knowledge list") if is_manager else None,
        found=await visit.run("knowledge search", question=question) if is_manager and is_asked else None,
        unanswered=await visit.run("knowledge gaps"),
        ruled=await visit.run("ruling list", containing=containing),
        question=question,
        containing=containing,
        is_help_channel=visit.hearth.casts.at(visit.caller.room).mode == "help",
        can_follow=isinstance(visit.hearth.venue, HasArchive),
        channels={one.id: f"#{one.name}" for one in visit.member.rooms() if one.name},
    )

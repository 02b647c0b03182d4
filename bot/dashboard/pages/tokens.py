"""API: the server's tokens, and how a program uses one."""

from fastapi import APIRouter, Response

from bot.dashboard.rendering import page
from bot.dashboard.tokens import MAX_TOKENS
from bot.dashboard.visit import Managing

router = APIRouter()


@router.get("/rooms/{room}/tokens")
async def tokens(visit: Managing) -> Response:
    address = visit.hearth.settings.web_address.removesuffix(visit.site.root) + visit.api
    tokens = await visit.site.tokens.of(visit.caller.room.server)
    return page(visit, "tokens.html", tokens=tokens, most=MAX_TOKENS, address=address)

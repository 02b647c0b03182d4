"""Making, listing and revoking a server's tokens. No token may do any of it."""

from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field, StringConstraints

from bot.api import Done, RefusalError
from bot.dashboard.api.outcomes import Outcome, outcome
from bot.dashboard.tokens import Scope, Token
from bot.dashboard.visit import IN_PERSON, Holder, Managing
from bot.dashboard.words import WORDS

router = APIRouter(dependencies=[IN_PERSON], tags=["in person"])

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40, pattern=r"^[^\x00-\x1f]*$")]


class Wanted(BaseModel):
    name: Name
    scope: Scope = Field("events", description="`events`: only post events. `everything`: all that its maker may")


class Chosen(BaseModel):
    id: str = Field(max_length=100)


def _summary(token: Token) -> dict[str, object]:
    return {"id": token.key, "name": token.text, "scope": token.scope, "maker": token.maker, "at": token.at}


@router.get("/rooms/{room}/tokens", response_model=Outcome)
async def list_tokens(visit: Managing) -> Response:
    """This server's tokens, newest first, in `data.tokens`."""
    tokens = await visit.site.tokens.of(visit.caller.room.server)
    return outcome(Done("tokens.listed", {"tokens": [_summary(one) for one in tokens]}, catalogue=WORDS))


@router.post("/rooms/{room}/tokens", response_model=Outcome)
async def make_token(visit: Managing, holder: Holder, wanted: Wanted) -> Response:
    """Make a token for this server. `data.secret` is given this once."""
    if visit.caller.room.is_dm:  # all that is there is its maker's own
        raise RefusalError.because("tokens.not_in_dms", WORDS)
    visit.check_consent()
    token, secret = await visit.site.tokens.make(visit.caller, wanted.name, wanted.scope, is_adult=holder.is_adult)
    return outcome(Done("tokens.made", _summary(token) | {"secret": secret}, catalogue=WORDS))


@router.post("/rooms/{room}/tokens/revoke", response_model=Outcome)
async def revoke_token(visit: Managing, chosen: Chosen) -> Response:
    """Revoke any of this server's tokens, whoever made it."""
    if not (token := await visit.site.tokens.revoke(visit.caller.room.server, chosen.id)):
        raise RefusalError.because("tokens.unknown", WORDS)
    return outcome(Done("tokens.revoked", _summary(token), catalogue=WORDS))

"""Who is asking, and from which room. A route gets both by taking `Here`, `Moderating` or `Managing`."""

from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Request
from fastapi.security.utils import get_authorization_scheme_param

from bot.agents import agent_of
from bot.api import Caller, Hearth, Member, Persona, Result
from bot.dashboard.denial import DeniedError
from bot.dashboard.door import Pass
from bot.dashboard.site import Site
from bot.dashboard.tokens import PREFIX, Bearer, Token

ROLE_SECONDS = 10  # how stale the roles may be for looking. A change always asks afresh
OPEN_TO_EVERY_TOKEN = ("list_rooms", "post_event", "read_event")  # the routes' names


@dataclass(frozen=True)
class Visit:
    site: Site
    member: Member
    caller: Caller

    @property
    def hearth(self) -> Hearth:
        return self.site.hearth

    @property
    def pages(self) -> str:
        return f"{self.site.root}/rooms/{quote(self.caller.room.id, safe='')}"

    @property
    def api(self) -> str:
        return f"{self.site.root}/api/rooms/{quote(self.caller.room.id, safe='')}"

    @property
    def why_unserved(self) -> str | None:
        return self.hearth.privacy.access.refusal(self.caller.author, self.caller.room)

    @property
    def may_ask_why(self) -> bool:
        return self.caller.may_read_back and self.caller.may_use("why")

    @property
    def muted_until(self) -> float | None:
        until = self.hearth.casts.at(self.caller.room).muted_until
        return until if until > self.hearth.scheduler.clock.now() else None

    def persona(self, persona_id: str) -> Persona:
        if found := next((one for one in self.hearth.casts.of(self.caller.room.server) if one.id == persona_id), None):
            return found
        raise DeniedError(404, "cast.no_persona")

    def check_served(self) -> None:
        if why := self.why_unserved:
            raise DeniedError(403, "commands.not_served", why=why)

    def check_consent(self) -> None:
        if self.caller.author.id in self.hearth.privacy.access.opted_out:
            raise DeniedError(422, "commands.opted_out")

    async def run(self, path: str, /, **values: Any) -> Result:
        return await self.hearth.controls.execute(self.caller, path, values)


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]


async def _token(request: Request, site: TheSite) -> Token | None:
    """Only under /api. A proxy that signs people in may add a bearer of its own, beside our cookie."""
    scheme, secret = get_authorization_scheme_param(request.headers.get("authorization"))
    is_ours = scheme.lower() == "bearer" and (secret.startswith(PREFIX) or site.cookie not in request.cookies)
    if not (is_ours and request.scope["path"].removeprefix(site.root).startswith("/api/")):
        return None
    if not (token := await site.tokens.opened_by(secret)):
        raise DeniedError(401, "tokens.wrong")
    return token


MaybeToken = Annotated[Token | None, Depends(_token)]


async def _in_person(token: MaybeToken) -> None:
    if token:
        raise DeniedError(403, "tokens.in_person")


IN_PERSON = Depends(_in_person)  # for a route that gives out a way in, or acts as somebody else


async def _holder(request: Request, site: TheSite, token: MaybeToken) -> Pass:
    if token:
        return Pass(token.server, token.account, room="", is_adult=token.is_adult)
    if not (holder := site.door.holder_of(request.cookies.get(site.cookie, ""))):
        raise DeniedError(401, "dashboard.signed_out")
    return holder


Holder = Annotated[Pass, Depends(_holder)]


async def asker_of(request: Request, site: Site) -> str | None:
    """Whose allowance a request comes out of. None for a stranger."""
    try:
        holder = await _holder(request, site, token := await _token(request, site))
    except DeniedError:
        return None
    # Somebody's tokens share one, and cannot use up the one that it takes to revoke them.
    return agent_of(holder.account) if token else holder.account


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


async def _member(request: Request, site: TheSite, holder: Holder, token: MaybeToken) -> Member:
    if token and token.scope == "events" and request.scope["route"].name not in OPEN_TO_EVERY_TOKEN:
        raise DeniedError(403, "tokens.events_only")
    max_age = ROLE_SECONDS if request.method == "GET" else 0
    if not (member := await site.members.member(holder.server, holder.account, max_age=max_age)):
        site.door.shut_out(holder)
        raise DeniedError(403, "dashboard.no_member")
    return Bearer(token, member, site.hearth.privacy.access) if token else member


SignedIn = Annotated[Member, Depends(_member)]


async def _visit(room: str, site: TheSite, holder: Holder, member: SignedIn) -> Visit:
    if not (caller := member.caller_in(room)):
        raise DeniedError(404, "dashboard.no_room")
    if caller.room.is_adult and not holder.is_adult:
        raise DeniedError(403, "dashboard.age_restricted")
    return Visit(site, member, caller)


Here = Annotated[Visit, Depends(_visit)]


async def still_here(request: Request, visit: Visit) -> Visit:
    """The same checks again, for a response that stays open."""
    token = await _token(request, visit.site)
    holder = await _holder(request, visit.site, token)
    return await _visit(visit.caller.room.id, visit.site, holder, await _member(request, visit.site, holder, token))


async def _moderating(visit: Here) -> Visit:
    if not visit.caller.is_moderator:
        raise DeniedError(403, "commands.needs_moderator")
    visit.check_served()
    return visit


async def _managing(visit: Here) -> Visit:
    if not visit.caller.is_manager:
        raise DeniedError(403, "commands.needs_manager")
    visit.check_served()
    return visit


Moderating = Annotated[Visit, Depends(_moderating)]
Managing = Annotated[Visit, Depends(_managing)]

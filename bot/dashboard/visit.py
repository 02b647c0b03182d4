"""Who is asking, and from which room. A route gets both by taking `Here`, `Moderating` or `Managing`."""

from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Request

from bot.api import Caller, Hearth, Member, Result
from bot.dashboard.denial import DeniedError
from bot.dashboard.door import Pass
from bot.dashboard.site import Site

ROLE_SECONDS = 10  # how stale the roles may be for looking. A change always asks afresh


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

    async def run(self, path: str, /, **values: Any) -> Result:
        return await self.hearth.controls.execute(self.caller, path, values)


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]


async def _holder(request: Request, site: TheSite) -> Pass:
    if not (holder := site.door.holder_of(request.cookies.get(site.cookie, ""))):
        raise DeniedError(401, "dashboard.signed_out")
    return holder


Holder = Annotated[Pass, Depends(_holder)]


async def asker_of(request: Request, site: Site) -> str | None:
    """Whose allowance a request comes out of. None for a stranger."""
    try:
        return (await _holder(request, site)).account
    except DeniedError:
        return None


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


async def _member(request: Request, site: TheSite, holder: Holder) -> Member:
    max_age = ROLE_SECONDS if request.method == "GET" else 0
    if not (member := await site.members.member(holder.server, holder.account, max_age=max_age)):
        site.door.shut_out(holder)
        raise DeniedError(403, "dashboard.no_member")
    return member


SignedIn = Annotated[Member, Depends(_member)]


async def _visit(room: str, site: TheSite, member: SignedIn) -> Visit:
    if not (caller := member.caller_in(room)):
        raise DeniedError(404, "dashboard.no_room")
    return Visit(site, member, caller)


Here = Annotated[Visit, Depends(_visit)]


async def still_here(request: Request, visit: Visit) -> Visit:
    """The same checks again, for a response that stays open."""
    member = await _member(request, visit.site, await _holder(request, visit.site))
    return await _visit(visit.caller.room.id, visit.site, member)


async def _moderating(visit: Here) -> Visit:
    if not visit.caller.is_moderator:
        raise DeniedError(403, "commands.needs_moderator")
    return _served(visit)


async def _managing(visit: Here) -> Visit:
    if not visit.caller.is_manager:
        raise DeniedError(403, "commands.needs_manager")
    return _served(visit)


def _served(visit: Visit) -> Visit:
    if why := visit.hearth.privacy.access.refusal(visit.caller.author, visit.caller.room):
        raise DeniedError(403, "commands.not_served", why=why)
    return visit


Moderating = Annotated[Visit, Depends(_moderating)]
Managing = Annotated[Visit, Depends(_managing)]

"""What every request must pass, and the headers that every response gets."""

import re
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot.dashboard.bodies import Bodies
from bot.dashboard.denial import DeniedError
from bot.dashboard.errors import denied, failed
from bot.dashboard.site import Site
from bot.dashboard.visit import address_of, asker_of
from bot.settings import LOOPBACK

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}

_HOST = re.compile(r"(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d{1,5})?", re.ASCII)


@dataclass
class Guards:
    app: ASGIApp
    site: Site
    bodies: Bodies = field(default_factory=Bodies)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun, headers = True, MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("Cache-Control", "no-cache" if "etag" in headers else "no-store")
            await send(message)

        path = self._own_path(scope["path"])
        scope["root_path"], scope["path"] = self.site.root, self.site.root + path
        request = Request(scope, receive)
        try:
            async with AsyncExitStack() as held:
                body = await self._admit(request, path, held)
                await self.app(scope, _replaying(body, receive), send_with_headers)
            return
        except ClientDisconnect:
            return
        except DeniedError as error:
            response = await denied(request, error)
        except Exception as error:
            response = failed(request, error)
        if not has_begun:
            await response(scope, receive, send_with_headers)

    def _own_path(self, path: str) -> str:
        """A proxy may or may not take the sub-path off."""
        return (path.removeprefix(self.site.root) or "/") if f"{path}/".startswith(f"{self.site.root}/") else path

    async def _admit(self, request: Request, path: str, held: AsyncExitStack) -> bytes:
        site, is_look = self.site, request.method in ("GET", "HEAD")
        self._check_sender(request.headers, is_look=is_look)
        asker = await asker_of(request, site)
        if asker:
            site.rates.count("looks" if is_look else "changes", asker)
        elif not path.startswith(("/enter", "/static/")):  # behind a proxy, one stranger could lock everybody out
            site.rates.count("strangers", address_of(request))
        body = await held.enter_async_context(self.bodies.read(request, asker))
        if not is_look:
            held.enter_context(site.door.acting(request.cookies.get(site.cookie, "")))
        return body

    def _check_sender(self, headers: Headers, *, is_look: bool) -> None:
        address, host = self.site.address, _HOST.fullmatch(headers.get("host", "").lower())
        name = host and (host[1] or host[2])
        if not host or name not in (address.hostname, self.site.hearth.settings.web_host, *LOOPBACK):
            raise DeniedError(421, "dashboard.foreign_host")
        # Browsers send Sec-Fetch-Site only over https and loopback. A program sends neither header.
        ours = [None, f"{address.scheme}://{address.netloc}"]
        if name in LOOPBACK or not self.site.hearth.settings.web_url:
            ours.append(f"http://{host[0]}")
        is_ours = headers.get("origin") in ours and headers.get("sec-fetch-site", "same-origin") == "same-origin"
        if not (is_look or is_ours):
            raise DeniedError(403, "dashboard.foreign_request")


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay

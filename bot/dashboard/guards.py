"""What every request must pass, and the headers that every response gets."""

from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot.dashboard.denial import DeniedError
from bot.dashboard.errors import denied
from bot.dashboard.site import Site

MAX_MEGABYTES = 35
LOOPBACK = ("localhost", "127.0.0.1", "::1")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


@dataclass
class Guards:
    app: ASGIApp
    site: Site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("Cache-Control", "no-cache" if "etag" in headers else "no-store")
            await send(message)

        if not f"{scope['path']}/".startswith(f"{self.site.root}/"):  # a proxy may or may not take the sub-path off
            scope["path"] = self.site.root + scope["path"]
        request = Request(scope)
        try:
            self._check(request, request.headers)
        except DeniedError as error:
            await (await denied(request, error))(scope, receive, send_with_headers)
        else:
            await self.app(scope, receive, send_with_headers)

    def _check(self, request: Request, headers: Headers) -> None:
        if request.url.hostname not in (self.site.address.hostname, *LOOPBACK):
            raise DeniedError(421, "dashboard.foreign_host")
        if request.method != "GET" and headers.get("sec-fetch-site", "same-origin") != "same-origin":
            raise DeniedError(403, "dashboard.foreign_request")
        if int(headers.get("content-length", 0)) > MAX_MEGABYTES * 1_000_000:
            raise DeniedError(413, "dashboard.too_large", megabytes=MAX_MEGABYTES)

"""Fetching an address that a stranger chose, without letting it reach the operator's own network."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2

from bot.tools.toolbox import ToolError

MAX_BYTES = 2_000_000  # after decompression
MAX_REDIRECTS = 5
MAX_ADDRESSES = 3
TIMEOUT = httpx2.Timeout(10, connect=4)  # of silence; the tool's own limit bounds the whole

HTML_TYPES = ("text/html", "application/xhtml+xml")
_TYPES = (*HTML_TYPES, "text/plain", "text/markdown", "text/csv", "application/json")
_HEADERS = {"User-Agent": "Hearthside (a Discord bot)", "Accept": ", ".join(_TYPES), "Accept-Encoding": "gzip"}

_NAT64, _GLOBAL_UNICAST = ip_network("64:ff9b::/96"), ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # older Pythons call most of it global


@dataclass(frozen=True, slots=True)
class Page:
    url: str
    media_type: str
    charset: str | None
    body: bytes


async def look_up(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


@dataclass(frozen=True, slots=True)
class Fetcher:
    resolve: Callable[[str], Awaitable[Sequence[str]]] = look_up
    transport: httpx2.AsyncBaseTransport | None = None

    async def fetch(self, address: str) -> Page:
        """Raise ToolError if it cannot or may not be had."""
        try:
            url = httpx2.URL(address)
            for _ in range(MAX_REDIRECTS + 1):
                if isinstance(found := await self._visit(url), Page):
                    return found
                url = found
        except (httpx2.InvalidURL, UnicodeError):
            raise ToolError("That is not a web address.") from None
        except (httpx2.HTTPError, OSError):
            raise ToolError("The site could not be reached, or its answer was broken.") from None
        raise ToolError("The page redirects too many times.")

    async def _visit(self, url: httpx2.URL) -> Page | httpx2.URL:
        """The page, or where it redirects to."""
        if url.scheme not in ("http", "https") or not url.host or url.userinfo or not 0 <= (url.port or 0) < 2**16:
            raise ToolError("Only http:// and https:// addresses with no login in them can be read.")
        addresses = await self.resolve(url.raw_host.decode())
        if not addresses or not all(is_public(ip_address(address)) for address in addresses):
            raise ToolError("That address is not on the public internet, so it may not be read.")
        *preferred, last = addresses[:MAX_ADDRESSES]
        for address in preferred:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return await self._get(url, address)
        return await self._get(url, last)

    async def _get(self, url: httpx2.URL, address: str) -> Page | httpx2.URL:
        """Connect to the address that was checked: a second look-up, or a proxy's, could give another."""
        async with (
            httpx2.AsyncClient(transport=self.transport, timeout=TIMEOUT, trust_env=False) as client,
            client.stream(
                "GET",
                url.copy_with(host=address),
                headers={**_HEADERS, "Host": url.netloc.decode()},
                extensions={"sni_hostname": url.raw_host.decode()},  # the certificate must still match the name
            ) as response,
        ):
            if response.has_redirect_location:
                return url.join(response.headers["location"])
            return await _read(url, response)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    return address.is_global and address in _GLOBAL_UNICAST and not address.sixtofour


async def _read(url: httpx2.URL, response: httpx2.Response) -> Page:
    if not response.is_success:
        raise ToolError(f"The site answered HTTP {response.status_code}.")
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in _TYPES:
        raise ToolError("That is not a web page or plain text, so it cannot be read.")
    # Layers of compression can keep the decoder busy without ever giving a byte to count.
    if response.headers.get("content-encoding", "").lower() not in ("", "identity", "gzip"):
        raise ToolError("The page is compressed in a way that cannot be read.")
    body = bytearray()
    async with aclosing(response.aiter_bytes()) as chunks:
        async for chunk in chunks:  # httpx2 inflates a megabyte at a time, so a bomb is left unexploded
            body += chunk
            if len(body) >= MAX_BYTES:
                break
    charset = response.encoding if response.charset_encoding else None  # UTF-8 for a name that is unknown
    return Page(str(url), media_type, charset, bytes(body[:MAX_BYTES]))

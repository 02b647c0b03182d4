"""The search engines."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

import httpx2
import structlog

from bot.tools.toolbox import ToolError

log = structlog.get_logger()

MAX_HITS = 5


class Hit(NamedTuple):
    title: str
    url: str
    snippet: str


Engine = Callable[[str], Awaitable[list[Hit]]]


async def search_ddgs(query: str) -> list[Hit]:
    def search() -> list[Hit]:
        from ddgs import DDGS  # an optional extra
        from ddgs.exceptions import DDGSException

        try:
            found = DDGS().text(query, max_results=MAX_HITS)
        except DDGSException as error:  # also how it says that there are no results
            log.warning("search.failed", engine="ddgs", cause=type(error).__name__)
            raise ToolError("The search found nothing, or failed.") from None
        return [Hit(one["title"], one["href"], one["body"]) for one in found]

    return await asyncio.to_thread(search)


@dataclass(frozen=True, slots=True)
class Searxng:
    """The operator chose its address, so that may be a private one."""

    address: str
    transport: httpx2.AsyncBaseTransport | None = None

    async def __call__(self, query: str) -> list[Hit]:
        url = f"{self.address.rstrip('/').removesuffix('/search')}/search"
        try:
            async with httpx2.AsyncClient(transport=self.transport, timeout=15) as client:
                response = await client.get(url, params={"q": query, "format": "json", "safesearch": 1})
            found = response.raise_for_status().json()["results"][:MAX_HITS]
            return [Hit(one.get("title") or "", one["url"], one.get("content") or "") for one in found]
        except (httpx2.HTTPError, ValueError, LookupError, TypeError) as error:
            # Never the error's own words, which quote the query.
            cause = error.response.status_code if isinstance(error, httpx2.HTTPStatusError) else type(error).__name__
            log.warning("search.failed", engine="searxng", cause=cause)
            raise ToolError("The search failed.") from None

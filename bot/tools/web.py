"""Searching the web and reading pages, with the sources cited under the reply."""

import asyncio
from math import ceil
from typing import Annotated

from pydantic import Field

from bot.files.text import encoding_of
from bot.prompts import render
from bot.text.links import cited_link
from bot.text.redaction import redact
from bot.tools.fetching import HTML_TYPES, Fetcher, Page
from bot.tools.searching import Engine
from bot.tools.toolbox import Tool, ToolError, Use, tool

PART_LENGTH = 5000  # with its frame, within what a tool may return
CITED_HITS = 3


def web_tools(engine: Engine, fetcher: Fetcher) -> list[Tool]:
    async def search_web(use: Use, query: Annotated[str, Field(min_length=1, max_length=300)]) -> str:
        """Search the web, for what is recent or what you are unsure of."""
        hits = [hit for hit in await engine(redact(query)) if hit.url.startswith(("http://", "https://"))]
        use.cite(*(cited_link(hit.url) for hit in hits[:CITED_HITS]))
        return render("search_results", hits=hits) if hits else "The search found nothing."

    async def read_page(
        use: Use, url: Annotated[str, Field(max_length=2000)], part: Annotated[int, Field(ge=1)] = 1
    ) -> str:
        """Read the text of a web page. A long one comes in parts."""
        page = await fetcher.fetch(url.strip().strip("<>"))
        if not (text := (await asyncio.to_thread(_readable, page)).strip()):
            raise ToolError("The page has no text that can be read.")
        if part > (parts := ceil(len(text) / PART_LENGTH)):
            raise ToolError(f"The page ends with part {parts}.")
        use.cite(cited_link(page.url), first=True)  # a better source than any snippet
        return render("page", text=text[(part - 1) * PART_LENGTH : part * PART_LENGTH], part=part, parts=parts)

    return [
        tool(search_web, groups=("web",), intent="search", doing="searching the web"),
        tool(read_page, groups=("web",), intent="search", doing="reading a page"),
    ]


def _readable(page: Page) -> str:
    import trafilatura  # an optional extra, and slow to import

    content = page.body.decode(page.charset or encoding_of(page.body), errors="replace")  # a long page is cut anywhere
    if page.media_type not in HTML_TYPES:
        return content
    return trafilatura.extract(content, fast=True) or trafilatura.html2txt(content)

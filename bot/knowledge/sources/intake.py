"""Fetching an attached file or a web page, and reading it without holding up chat."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from bot.api import Attachment, RefusalError, Settings, ToolError, Venue, bytes_of, redact
from bot.files.text import encoding_of
from bot.knowledge.reading import Manuscript, Read, limits, read, read_html
from bot.knowledge.words import WORDS

if TYPE_CHECKING:
    from bot.tools.fetching import Fetcher, Page

PAGE_SECONDS = 30
_SUFFIXES = {"text/plain": "txt", "text/markdown": "md", "text/csv": "csv", "application/json": "txt"}


class Intake:
    def __init__(self, settings: Settings, venue: Venue) -> None:
        self._venue = venue
        self._one_at_a_time = asyncio.Lock()  # a file takes many times its size in memory while it is read
        self.fetcher: Fetcher | None = None
        if settings.web_search:
            from bot.tools import fetching  # a bot without the web loads no HTTP client to start

            self.fetcher = fetching.Fetcher()

    async def file(self, file: Attachment) -> Read:
        limits.check(file.name, "too_large", file.size, limits.MAX_BYTES)  # before it is downloaded
        async with self._one_at_a_time:
            return await asyncio.to_thread(read, file.name, await bytes_of(file, self._venue))

    async def page(self, address: str) -> Read:
        """It is named after the address as given, so that giving that again replaces it."""
        if not self.fetcher:
            raise RefusalError.because("sources.no_web", WORDS, option="page")
        address = address.strip("<>").partition("#")[0]
        try:
            async with asyncio.timeout(PAGE_SECONDS):
                page = await self.fetcher.fetch(address if "://" in address else f"https://{address}")
        except ToolError as error:
            raise RefusalError.because("common.verbatim", text=str(error), option="page") from None
        except TimeoutError:
            raise RefusalError.because("sources.slow_page", WORDS, seconds=PAGE_SECONDS, option="page") from None
        async with self._one_at_a_time:
            return await asyncio.to_thread(_read_page, redact(address.split("://", 1)[-1].rstrip("/")), page)


def _read_page(name: str, page: "Page") -> Read:
    from bot.tools import fetching

    if len(page.body) >= fetching.MAX_BYTES:  # the fetcher has cut it short
        megabytes = fetching.MAX_BYTES // 10**6
        raise RefusalError.because("sources.too_large", WORDS, name=name, megabytes=megabytes, option="page")
    text = page.body.decode(page.charset or encoding_of(page.body), errors="replace")
    suffix = _SUFFIXES.get(page.media_type)
    found = read(f"page.{suffix}", text.encode()) if suffix else read_html(name, text)
    sections = [replace(section, link=page.url) for one in found.manuscripts for section in one.sections]
    return Read([Manuscript(name, sections)], found.left_out)

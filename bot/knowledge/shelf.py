"""Keeping, listing and removing a server's documents.

Excerpts count only while a document names their edition. So they can come and go in short transactions, between which
chat is stored, and one last transaction makes a new edition stand in place of the old.
"""

import asyncio
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from cachetools import LRUCache

from bot.api import ModelError, Reach, Record, Records, RefusalError, where
from bot.clock import HOUR
from bot.knowledge.cutting import cut
from bot.knowledge.kinds import Document, Excerpt, Loose, Passage, edition_token, shelf_of
from bot.knowledge.words import WORDS
from bot.memory import Search
from bot.store.index import Index, Scope
from bot.store.posts import Posts

Progress = Callable[[int], object]
"""Is told how many more of the passages that were handed in are done."""

MOST_PASSAGES = 100_000  # in one server
KEPT_AT_ONCE, ERASED_AT_ONCE = 16, 100
ABANDONED_SECONDS = 6 * HOUR  # of real time. No process is still at work on an edition that it began so long ago
DOCUMENTS_CACHED = 10_000  # on all servers together


class NotKept(RefusalError):
    """Nothing was added, and any document of that name stays as it was."""


@dataclass
class Shelf:
    records: Records
    search: Search | None = None  # whose embedder and vectors it shares; without one, passages are found by words
    _known: LRUCache[str, tuple[object, list[Document]]] = field(
        default_factory=lambda: LRUCache(DOCUMENTS_CACHED, lambda known: min(len(known[1]) + 1, DOCUMENTS_CACHED))
    )
    _swapping: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def put(self, document: Document, passages: Sequence[Passage], progress: Progress = bool) -> Document:
        """In place of any of its name and audience, all or nothing. It can be found when this returns."""
        await self.sweep()
        pieces = await asyncio.to_thread(cut, passages)
        freed = sum([await self.size_of(one) for one in await self._namesakes(document)])
        await self._check_room(document, len(pieces) - freed)
        document = replace(document, edition=f"e{secrets.token_hex(8)}")  # digits alone could pass for a card number
        (draft,) = await self.records.keep(_loose(document))
        try:
            told = 0
            for start in range(0, len(pieces), KEPT_AT_ONCE):
                await self._keep(document, pieces[start : start + KEPT_AT_ONCE])
                progress((done := len(passages) * start // len(pieces)) - told)
                told = done
            kept = await self._swap(document, draft)
        except (Exception, asyncio.CancelledError):
            await self._clear(draft)
            raise
        progress(len(passages) - told)
        return kept

    async def extend(self, document: Document, passages: Sequence[Passage]) -> None:
        pieces = await asyncio.to_thread(cut, passages)
        await self._check_room(document, len(pieces))
        for start in range(0, len(pieces), KEPT_AT_ONCE):
            await self._keep(document, pieces[start : start + KEPT_AT_ONCE])
        await self._drop_if_orphaned(document.server, document.edition)  # it may have been removed meanwhile

    async def documents(self, server: str) -> list[Document]:
        """Newest first. They are read again only if any has come or gone, in this process or another."""
        tally, known = await self.records.tally(Document, server), self._known.get(server)
        if not known or known[0] != tally:
            known = self._known[server] = tally, await self.records.of(Document, server=server) if tally[0] else []
        return list(known[1])

    async def in_reach(self, reach: Reach) -> list[Document]:
        return [one for one in await self.documents(reach.server) if one.is_in(reach)]

    async def size_of(self, document: Document) -> int:
        """In passages."""
        return await self.index(document.server).count(edition_token(document.edition))

    async def remove(self, document: Document) -> None:
        (loose,) = await self.records.keep(_loose(document))
        await self.records.erase(_named(document.server, document.edition))
        await self.outdate_answers(document)
        await self._clear(loose)

    async def outdate_answers(self, source: Record) -> None:
        """Those that drew on it. Their posts stand, but no later prompt holds them, from a window or from memory."""
        references = [source.reference]
        self.records.retracted.delete(references)
        await Posts(self.records.database).hide_drawn_from(references)
        await self.records.take_back(events=references)

    async def sweep(self) -> None:
        """Erase what was left by work that was killed half-way."""
        for loose in await self.records.of(Loose, ~where.since(time.time() - ABANDONED_SECONDS)):
            await self._clear(loose)

    def index(self, server: str, editions: frozenset[str] | None = None) -> Index:
        return Index(self.records.database, Scope(shelf_of(server), editions))

    async def _namesakes(self, document: Document) -> list[Document]:
        """A file that is named like a followed channel, or like the rulings, must not replace those."""
        alike = where.equal(server=document.server, room=document.room, text=document.name)
        return await self.records.of(Document, alike, where.detail("origin", document.origin))

    async def _check_room(self, document: Document, more: int) -> None:
        if more > 0 and (await self.records.tally(Excerpt, document.server))[0] + more > MOST_PASSAGES:
            raise NotKept.because("shelf.full", WORDS, name=document.name, most=MOST_PASSAGES)

    async def _keep(self, document: Document, passages: Sequence[Passage]) -> None:
        async with self.records.database.transaction() as connection:
            kept = await self.records.keep_current_in(connection, [_excerpt(document, one) for one in passages])
        if self.search:
            with suppress(ModelError):  # they are found by words until the back-fill gets to them
                await self.search.vectors.place(kept)

    async def _swap(self, document: Document, draft: Loose) -> Document:
        async with self._swapping:
            old = await self._namesakes(document)
            going = await self.records.keep(*(_loose(one) for one in old))
            # The draft has gone if its room or server was erased, and so have the excerpts before that.
            await self.records.derive(document, parents=[draft.id], replacing=[draft.id, *(one.id for one in old)])
            kept = [one for one in await self._namesakes(document) if one.edition == document.edition]
        for one, loose in zip(old, going, strict=True):
            if kept:
                await self.outdate_answers(one)
            await self._clear(loose)
        if not kept:
            raise NotKept.because("shelf.interrupted", WORDS, name=document.name)
        return kept[0]

    async def _clear(self, loose: Loose) -> None:
        await self._drop_if_orphaned(loose.server, loose.text)
        await self.records.erase(where.equal(id=loose.id))

    async def _drop_if_orphaned(self, server: str, edition: str) -> None:
        if not await self.records.find(_named(server, edition), limit=1):
            while ids := await self.index(server).some(edition_token(edition), ERASED_AT_ONCE):
                # A token is a checksum, which another edition's may share.
                if not await self.records.erase(where.one_of("id", ids) & where.detail("edition", edition)):
                    break


def _named(server: str, edition: str) -> where.Condition:
    return where.equal(server=server, persona="") & where.of_kind(Document) & where.detail("edition", edition)


def _loose(document: Document) -> Loose:
    return Loose(server=document.server, room=document.room, at=time.time(), text=document.edition)


def _excerpt(document: Document, passage: Passage) -> Excerpt:
    return Excerpt(
        server=document.server,
        room=document.room,
        account=passage.author,
        at=document.at,
        text=passage.text,
        edition=document.edition,
        headings=passage.headings,
        asked=passage.asked,
        page=passage.page,
        link=passage.link,
        standing=passage.standing,
        sources=passage.sources,
    )

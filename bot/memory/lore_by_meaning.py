"""Which entries of a lorebook a message is clearly about, though it holds none of their keys."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import TYPE_CHECKING

import structlog

from bot.llm import ModelError
from bot.llm.centring import centred, unrelated_texts
from bot.llm.embedder import MAX_CHARACTERS, Embedder
from bot.memory.search.pace import Pace
from bot.personas import LoreEntry
from bot.personas.keys import as_pattern

if TYPE_CHECKING:
    from bot.llm.embedder import Vectors

log = structlog.get_logger()

CLEAR = 0.4  # the cosine from which an entry is found; see docs/measurements.md
BATCH = 16
MOST_BYTES, MOST_BOOKS = 16 << 20, 1000  # of all books together
UNUSED_SECONDS = 600  # only then does a book make way, so that books which do not all fit are not embedded in turns

Book = Sequence[LoreEntry]


@dataclass(eq=False)
class _Embedded:
    waiting: list[str]  # the texts that have no vector yet
    vectors: bytes = b""
    used_at: float = field(default_factory=monotonic)


class LoreByMeaning:
    """Books are embedded in the background and held in memory. A reply makes do with what is there."""

    def __init__(self, embedder: Embedder, pace: Pace | None = None) -> None:
        self._embedder = embedder
        self._pace = pace or Pace()
        self._books: OrderedDict[int, _Embedded] = OrderedDict()  # by a hash of their texts, the last used last
        self._axis: Vectors | None = None
        self._filling: asyncio.Task[None] | None = None
        self._preparing: asyncio.Task[None] | None = None

    def prepare(self, books: Sequence[Book]) -> None:
        """Embed these as soon as that is allowed, so that even the first question finds them."""

        async def when_allowed() -> None:
            await self._embedder.until_in_use()
            for book in books:
                self._embedded(await asyncio.to_thread(_texts, book))

        self._preparing = asyncio.create_task(when_allowed())

    async def alike(self, message: str, books: Sequence[Book]) -> list[LoreEntry]:
        """The likest first."""
        return [entry for entry, likeness in await self.likenesses(message, books, CLEAR)]

    async def likenesses(self, message: str, books: Sequence[Book], least: float) -> list[tuple[LoreEntry, float]]:
        if not self._embedder.is_ready:
            return []
        texts = await asyncio.to_thread(list, map(_texts, books))
        held = [(book, own, self._embedded(own).vectors) for book, own in zip(books, texts, strict=True) if own]
        if self._axis is None or not any(vectors for *_, vectors in held):
            return []
        if (asked := await self._embedder.promptly([message])) is None:
            return []
        (vector,), found = centred(asked, self._axis), []
        for book, own, vectors in held:
            scores = await asyncio.to_thread(_cosines, vectors, vector)
            found += [(book[place], score) for place, score in zip(own, scores, strict=False) if score >= least]
        return sorted(found, key=lambda pair: -pair[1])

    async def idle(self) -> None:
        """Wait until all that can be embedded now has been."""
        if self._preparing and self._embedder.is_ready:
            await asyncio.wait([self._preparing])
        if self._filling:
            await asyncio.wait([self._filling])

    async def aclose(self) -> None:
        tasks = [task for task in (self._preparing, self._filling) if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _embedded(self, texts: dict[int, str]) -> _Embedded:
        if (key := hash(tuple(texts.values()))) not in self._books:
            self._books[key] = _Embedded(list(texts.values()))
        self._books.move_to_end(key)
        book = self._books[key]
        book.used_at = monotonic()
        if book.waiting and (not self._filling or self._filling.done()):
            self._filling = asyncio.create_task(self._fill())
        return book

    async def _fill(self) -> None:
        with suppress(ModelError):  # the embedder has logged it, and the next message tries again
            await self._pace.repeat(self._fill_batch)

    async def _fill_batch(self) -> bool:
        """Of the book that is nearest to done, so that a huge one holds up no other. Return whether to go on."""
        from bot.memory.search.meaning import pack  # the embedder has loaded numpy

        has_room = self._make_room()
        if not (unfinished := [one for one in self._books.values() if one.waiting]):
            return False
        book = min(unfinished, key=lambda one: len(one.waiting))
        if not has_room:
            log.warning("lore.too_large", remedy="Some entries are found by key alone. Set by_meaning: false on some.")
            book.waiting = []
            return True
        if self._axis is None:  # else a model that finds all texts alike would bring in any entry
            self._axis = (await self._embedder.embed(unrelated_texts())).mean(axis=0)
        vectors = centred(await self._embedder.embed(book.waiting[:BATCH]), self._axis)
        book.vectors += b"".join(map(pack, vectors))
        del book.waiting[:BATCH]
        return True

    def _make_room(self) -> bool:
        size = sum(len(book.vectors) for book in self._books.values())
        for key, book in list(self._books.items()):
            if (size >= MOST_BYTES or len(self._books) > MOST_BOOKS) and book.used_at <= monotonic() - UNUSED_SECONDS:
                size -= len(self._books.pop(key).vectors)
        return size < MOST_BYTES


def _texts(book: Book) -> dict[int, str]:
    """By their places, of the entries that may be found so."""
    return {place: _text(entry) for place, entry in enumerate(book) if entry.is_found_by_meaning}


def _text(entry: LoreEntry) -> str:
    keys = ", ".join(key for key in entry.keys if not as_pattern(key))
    return (f"{keys}: {entry.content}" if keys else entry.content)[: 2 * MAX_CHARACTERS]


def _cosines(packed: bytes, vector: "Vectors") -> list[float]:
    from bot.memory.search.meaning import cosines

    step = 256 * len(vector)  # since they are widened eightfold to be compared
    return [one for at in range(0, len(packed), step) for one in cosines([packed[at : at + step]], vector).tolist()]

"""Keeping the indexes in step with the store, which other processes write to as well."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

from bot.clock import deadline
from bot.llm.embedder import Embedder
from bot.scheduler import Scheduler
from bot.store import Database
from bot.store.memories import Memories, StoredVectors

if TYPE_CHECKING:
    from bot.memory.search.index import Index

P = ParamSpec("P")
T = TypeVar("T")

MAX_MEMORIES = 100_000  # on all indexes together; one that is larger is held alone
MIN_WEIGHT = 50  # what even a nearly empty index counts for
PAGE = 500  # rows decoded on the event loop at a time
PATIENCE_SECONDS = 0.5


class IndexCache:
    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder
        self._thread = ThreadPoolExecutor(1, "recall")
        self._indexes: LRUCache[tuple[str, str], Index] = LRUCache(
            MAX_MEMORIES, lambda index: min(max(len(index.rows), MIN_WEIGHT), MAX_MEMORIES)
        )
        self._updating: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()
        self._loading: dict[tuple[str, str], asyncio.Task[None]] = {}

    async def run(self, work: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
        """All work on indexes is done in one thread, off the event loop."""
        return await asyncio.wrap_future(self._thread.submit(work, *arguments, **options))

    async def is_at_hand(self, server: str, persona: str, scheduler: Scheduler) -> bool:
        """Whether `of` will be quick. A large index gets a moment to load, and goes on loading if that is too short."""
        key = server, persona
        if key not in self._indexes and key not in self._loading:
            count, _ = await Memories(self._database, *key).extent()
            if count > PAGE and key not in self._loading:
                self._loading[key] = scheduler.soon(self.of(*key))
                self._loading[key].add_done_callback(lambda _: self._loading.pop(key))
        if loading := self._loading.get(key):
            with suppress(TimeoutError):
                async with deadline(scheduler.clock, scheduler.clock.now() + PATIENCE_SECONDS):
                    await asyncio.shield(loading)
        return not loading or loading.done()

    async def of(self, server: str, persona: str) -> "Index | None":
        """The index as the store has it now, or None if it is empty."""
        key, here = (server, persona), Memories(self._database, server, persona)
        async with self._updating.setdefault(key, asyncio.Lock()):
            count, last = await here.extent()
            if not count:
                self._indexes.pop(key, None)
                return None
            if not ((index := self._indexes.get(key)) and await self._update(index, here, count, last)):
                index = self._indexes[key] = await self.run(_new_index)  # so a cancelled turn's reading is not lost
                await self._update(index, here, count, last)
            self._indexes[key] = index  # to weigh it again
            if self._embedder.is_ready:
                await self._add_vectors(index)
            return index

    async def _update(self, index: "Index", here: Memories, count: int, last: int) -> bool:
        """Whether that was enough. It is not if ids were committed out of order, or most of the index is erased."""
        held, seen = await self.run(index.extent)
        while seen < last and (page := await here.page(after=seen, until=last, limit=PAGE)):
            await self.run(index.add, page)
            held, seen = held + len(page), page[-1].id
        if held != count:
            await self.run(index.keep_only, map(int, (await here.ids(until=last)).split()))
            held, _ = await self.run(index.extent)
        return bool(held == count and 2 * held >= len(index.rows))

    async def _add_vectors(self, index: "Index") -> None:
        while ids := await self.run(index.unembedded, PAGE):
            if rows := await StoredVectors(self._database, self._embedder.model).of(ids):
                await self.run(index.add_vectors, rows)
            if len(rows) < PAGE:  # they are embedded oldest first, so there are no more yet
                return


def _new_index() -> "Index":
    from bot.memory.search.index import Index  # with numpy, which should delay neither start-up nor the event loop

    return Index()

"""Keeping an embedding of every memory in the store."""

import asyncio
from collections.abc import Callable

from bot.llm.embedder import Embedder
from bot.store import Database
from bot.store.memories import StoredVectors

BATCH = 16


class Vectors:
    """Each is of one record's words alone, so that erasing the record leaves nothing of them in another's."""

    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder
        self._done_until = 0
        self._filling = asyncio.Lock()
        self._is_closed = False

    async def fill(self, progress: Callable[[int], object] = lambda _: None) -> None:
        """Embed the memories that have no vector, oldest first; unless a call that is under way will get to them."""
        if self._filling.locked() or not self._embedder.is_ready:
            return
        async with self._filling:
            while not self._is_closed and (count := await self._fill_batch()):
                progress(count)

    async def count_missing(self) -> int:
        return await self._stored.count_missing()

    async def close(self) -> None:
        """Stop after the batch in hand."""
        self._is_closed = True
        async with self._filling:
            pass

    @property
    def _stored(self) -> StoredVectors:
        return StoredVectors(self._database, self._embedder.model)

    async def _fill_batch(self) -> int:
        if texts := await self._stored.missing(after=self._done_until, limit=BATCH):
            vectors = await self._embedder.embed(list(texts.values()))
            packed = ((vector * 127 / abs(vector).max()).round().astype("int8").tobytes() for vector in vectors)
            await self._stored.keep(dict(zip(texts, packed, strict=True)))
            self._done_until = max(texts)
        return len(texts)

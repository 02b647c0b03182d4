"""Keeping an embedding of every record that is searched."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial

from bot.llm import ModelError
from bot.llm.embedder import Embedder
from bot.memory.search.pace import Pace
from bot.store import STORE_FAILURES, Database
from bot.store.index import Scope
from bot.store.searched import Searched
from bot.store.vectors import Placed, StoredVectors, Transaction, Unplaced

BATCH = 32
WORTH_WRITING = 8


class Vectors:
    """Each is of one record's words alone, so that erasing the record leaves nothing of them in another's.

    The newest few are held until another write can take them along. If they are lost, the next start makes them again.
    """

    def __init__(self, database: Database, embedder: Embedder, pace: Pace | None = None) -> None:
        self._database = database
        self._embedder = embedder
        self._pace = pace or Pace()
        self._held: dict[int, Placed] = {}
        self._newest: int | None = None  # the ids between these two are done
        self._oldest = 0
        self._filling = asyncio.Lock()
        self._has_news = False  # something may have been kept since the last batch was picked
        database.look_after(self)

    async def fill(self, progress: Callable[[int], object] = lambda _: None) -> None:
        """Embed the memories that have no vector, newest first; unless a call that is under way will get to them."""
        self._has_news = True
        if self._filling.locked() or not self._embedder.is_ready:
            return
        async with self._filling:
            if self._newest is None:
                self._newest = await self._stored.last_id()
                self._oldest = self._newest + 1
            with suppress(ModelError):  # the embedder has logged it, and the next call carries on from here
                await self._pace.repeat(partial(self._fill_batch, progress))

    async def place(self, records: Sequence[Searched]) -> None:
        """Embed these out of turn. What cannot be embedded now is left to `fill`."""
        if records and self._embedder.is_ready:
            placed = await self._placed([Unplaced(one, None) for one in records])
            async with self._database.transaction() as connection:
                await self._stored.keep_in(connection, placed)

    async def count_missing(self) -> int:
        return await self._stored.count_missing()

    async def of(self, record_ids: Collection[int]) -> dict[int, bytes]:
        held = {one.id: one.vector for one in self._held.values() if one.id in record_ids}
        return held | await self._stored.of(record_ids)

    def held(self, scope: Scope) -> dict[int, bytes]:
        shelved = (one for one in self._held.values() if one.shelf == scope.shelf)
        return {one.id: one.vector for one in shelved if scope.rooms is None or one.room in scope.rooms}

    async def drop_erased(self) -> None:
        if held := list(self._held):
            for record_id in await self._stored.erased_among(held):
                self._held.pop(record_id, None)

    async def write_along(self, connection: Transaction) -> None:
        if len(self._held) >= WORTH_WRITING:
            await self._write_in(connection)

    async def close(self) -> None:
        with suppress(*STORE_FAILURES):  # the next start makes them again
            await self.write()

    async def write(self) -> None:
        if self._held:
            async with self._database.transaction() as connection:
                await self._write_in(connection)

    @property
    def _stored(self) -> StoredVectors:
        return StoredVectors(self._database, self._embedder.model)

    async def _write_in(self, connection: Transaction) -> None:
        await self._stored.keep_in(connection, placed := list(self._held.values()))
        for one in placed:
            self._held.pop(one.id, None)

    async def _fill_batch(self, progress: Callable[[int], object]) -> bool:
        """Return whether more may be left."""
        self._has_news = False
        new = await self._stored.missing(self._newest or 0, BATCH, is_older=False)
        old = await self._stored.missing(self._oldest, BATCH, is_older=True) if self._oldest else []
        if batch := [*new, *old]:
            self._held |= {one.id: one for one in await self._placed(batch)}
            progress(len(batch))
        self._newest = new[-1].record.id if new else self._newest
        self._oldest = old[-1].record.id if len(old) == BATCH else 0
        if old or len(self._held) >= BATCH:
            await self.write()
        return self._has_news or BATCH in (len(new), len(old))

    async def _placed(self, batch: Sequence[Unplaced]) -> list[Placed]:
        from bot.memory.search.meaning import cells_of, pack  # the embedder has loaded numpy

        fresh = iter(await self._embedder.embed([one.record.words for one in batch if not one.vector]))
        vectors, model = [one.vector or pack(next(fresh)) for one in batch], self._embedder.model
        pairs = zip((one.record for one in batch), vectors, strict=True)
        return await asyncio.to_thread(
            list, (Placed(one.id, one.shelf, one.listed_in, own, cells_of(one.id, own, model)) for one, own in pairs)
        )

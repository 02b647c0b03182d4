"""The way from a query to the memories that answer it."""

import asyncio
from collections.abc import Collection
from importlib import import_module

import structlog

from bot.events import Author
from bot.llm.embedder import Embedder
from bot.memory.search.index_cache import IndexCache
from bot.memory.search.vectors import Vectors
from bot.memory.visibility import Reach
from bot.scheduler import Scheduler
from bot.store import Records, where
from bot.store.kinds import Remembered

log = structlog.get_logger()


class Search:
    def __init__(self, records: Records, embedder: Embedder) -> None:
        self._records = records
        self.embedder = embedder
        self._indexes = IndexCache(records.database, embedder)
        self.vectors = Vectors(records.database, embedder)

    async def start(self) -> None:
        """Load the embedder and back-fill, in a task that nothing waits for and that ends with the database."""
        closing = self._records.database.closing
        closing.callback(asyncio.create_task(self._prepare()).cancel)
        closing.push_async_callback(self.vectors.close)

    async def _prepare(self) -> None:
        try:
            await self.embedder.load()
            if self.embedder.is_ready:  # numpy is here already, so spare the first recall the rest
                await self._indexes.run(import_module, "bot.memory.search.ranking")
            await self.catch_up()
        except Exception:
            log.exception("recall.backfill_failed")

    async def catch_up(self) -> None:
        """Embed whatever was kept since the last call. Its words can be found even before that."""
        await self.vectors.fill()

    async def is_at_hand(self, reach: Reach, scheduler: Scheduler) -> bool:
        """Whether `find` can answer without first loading a large index. Asking starts that load."""
        return await self._indexes.is_at_hand(reach.server, reach.persona, scheduler)

    async def find(
        self,
        query: str,
        reach: Reach,
        *,
        limit: int,
        now: float,
        asker: Author | None = None,
        without: Collection[str] = (),
        loosely: bool = False,
    ) -> list[Remembered]:
        """The best first, leaving out the events in `without`. Unless `loosely`, only those that are relevant."""
        if not (index := await self._indexes.of(reach.server, reach.persona)):
            return []
        from bot.memory.search.ranking import question_for, rank  # they need numpy, which the index has loaded

        question = await self._indexes.run(question_for, index, query, reach, now)
        has_meaning = question.topic and self.embedder.is_ready
        vector = (await self.embedder.embed([question.topic]))[0] if has_meaning else None
        ids = await self._indexes.run(
            rank, index, question, vector, reach, limit=limit, asker=asker, without=without, loosely=loosely
        )
        # The index only proposes. What may be seen, and what still exists, is for this query to say.
        found = await self._records.of(Remembered, reach.condition, where.one_of("id", ids)) if ids else []
        return sorted(found, key=lambda record: ids.index(record.id))

"""The way from a query to the memories that answer it."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, cast

import structlog

from bot.events import Author
from bot.llm.embedder import Embedder
from bot.memory.search.pace import Pace
from bot.memory.search.question import Question, name_tokens, read_question
from bot.memory.search.vectors import Vectors
from bot.memory.visibility import Reach
from bot.scheduler import Scheduler
from bot.store import Records
from bot.store.backlog import Backlog
from bot.store.index import EVERY, Index, Scope
from bot.store.kinds import Remembered
from bot.store.memory_tokens import shelf_of
from bot.store.record import record_in
from bot.store.vectors import with_vectors
from bot.text.redaction import redact

if TYPE_CHECKING:
    from bot.memory.search.ranking import Ranking

log = structlog.get_logger()

READ_PER_RESULT = 6  # each with its neighbours
BACKLOG_BATCH, BACKLOG_WORDS, PLENTY = 150, 4, 50
RETRY_SECONDS = 30


class Search:
    def __init__(self, records: Records, embedder: Embedder, pace: Pace | None = None) -> None:
        self.embedder = embedder
        self._database = records.database
        self._pace = pace or Pace()
        self._backlog = Backlog(records.database)
        self._is_started = self._has_numpy = False
        self.vectors = Vectors(records.database, embedder, self._pace)

    async def start(self) -> None:
        """Load the embedder and back-fill, in tasks that nothing waits for and that end with the database."""
        self._is_started = True
        for work in (self._list_backlog, self._embed_backlog):
            self._database.closing.push_async_callback(_stop, asyncio.create_task(_persisting(work)))

    async def catch_up(self) -> None:
        """Embed whatever was kept since the last call. Its words can be found even before that."""
        if not self._is_started:
            await self._list_backlog()
        await self.vectors.fill()

    async def is_at_hand(self, reach: Reach, scheduler: Scheduler) -> bool:
        """Always, since there is no index to load. Programs written against 0.1.0 may ask."""
        return True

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
        query = redact(query)  # now, since a key is known by its capitals, which a question loses
        index = Index(self._database, Scope(shelf_of(reach.server, reach.persona), reach.rooms, reach.account))
        has_backlog = bool(await self._backlog.until())  # first, since it may be listed while the index is read
        if not (speakers := await index.latest([EVERY, *name_tokens(query)])) and not has_backlog:
            return []
        people, persona = (
            {str(one.get("speaker", "")).casefold() for one in speakers if bool(one.get("to")) is is_reply}
            for is_reply in (False, True)
        )
        question = read_question(query, now, people=people, persona={reach.persona.casefold(), *persona})
        held = self.vectors.held(index.scope)
        ranking = await self._ranking(index, reach, question, asker, held, loosely=loosely, has_backlog=has_backlog)
        if not ranking:
            return []
        count = READ_PER_RESULT * max(limit, 5) + len(without)
        runs = await index.around(ids) if (ids := await ranking.promising(count)) else []
        # The index only proposes. What may be seen, and what still exists, is for this query to say.
        rows = runs and await with_vectors(self._database, set().union(*runs), reach.condition, self.embedder.model)
        best = ranking.best(rows, runs, held, set(without))[:limit] if rows else []
        return [cast(Remembered, record_in(row)) for row in best]

    async def _ranking(
        self,
        index: Index,
        reach: Reach,
        question: Question,
        asker: Author | None,
        held: dict[int, bytes],
        *,
        loosely: bool,
        has_backlog: bool,
    ) -> "Ranking | None":
        """With all that the index has to say, or None if it lists nothing in reach."""
        await self._load_numpy()
        from bot.memory.search.fulltext import Postings
        from bot.memory.search.meaning import nearby
        from bot.memory.search.ranking import Ranking

        ranking = Ranking(question, asker, loosely, Postings(index))
        await ranking.read_postings()
        if has_backlog:
            await self._backlog.list_matching(_scarce(question, ranking.postings.counts), reach.condition, PLENTY)
            await ranking.read_postings()
        if EVERY not in ranking.postings.counts:
            return None
        if question.topic and (vectors := await self.embedder.promptly([question.topic])) is not None:
            (vector,) = vectors
            ranking.vector, ranking.nearby = vector, await nearby(index, vector, self.embedder.model, held)
        return ranking

    async def _load_numpy(self) -> None:
        """It should delay neither start-up nor the event loop."""
        if not self._has_numpy:
            await asyncio.to_thread(import_module, "bot.memory.search.ranking")
            self._has_numpy = True

    async def _list_backlog(self) -> None:
        await self._pace.repeat(partial(self._backlog.list_newest, BACKLOG_BATCH))

    async def _embed_backlog(self) -> None:
        await self.embedder.load()
        await self.embedder.until_in_use()
        await self.vectors.fill()


def _scarce(question: Question, counts: dict[str, float]) -> list[str]:
    """What to look for among memories that are not listed yet. A stem may end in a letter that its word lacks."""
    terms = sorted(question.terms, key=lambda term: (counts.get(term, 0), -len(term), term))[:BACKLOG_WORDS]
    return [term[:-1] if term[3:].endswith(("i", "e")) else term for term in terms if counts.get(term, 0) < PLENTY]


async def _persisting(work: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            return await work()
        except Exception:
            log.exception("recall.backfill_failed")
        await asyncio.sleep(RETRY_SECONDS)


async def _stop(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])

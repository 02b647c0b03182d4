"""What follows a turn, never delaying a reply: storing it, and learning from it."""

import asyncio
from collections.abc import Callable, Sequence

import structlog

from bot.notifications import Notifier
from bot.scenes.journal import Journal
from bot.scheduler import Job, Scheduler
from bot.store.database import OUTAGES
from bot.turns import Turn
from bot.turns.notifications import Answered

log = structlog.get_logger()

MAX_UNSTORED = 1000  # answered turns that wait for the database; any more are not kept
BATCH = 25  # of them share a commit

Learner = Callable[[Turn], Job]
"""Runs after a message was answered and kept. It is cancelled if the message is edited, deleted or erased."""


class Afterwork:
    def __init__(self, journal: Journal, scheduler: Scheduler, learners: Sequence[Learner], notifier: Notifier) -> None:
        self._journal = journal
        self._scheduler = scheduler
        self._learners = learners
        self._notifier = notifier
        self._unstored: list[Turn] = []
        self._storing: asyncio.Task[None] | None = None
        self._batch: asyncio.Task[list[Turn]] | None = None

    def follow(self, turn: Turn, seconds: float = 0) -> None:
        turn.trace.add(seconds=(seconds := round(seconds, 2)))
        if not turn.life.spoken:
            self._scheduler.soon(self._journal.flush())
            return
        route = turn.life.spoken[0].reply.route
        log.info("turn.answered", route=route and route.level, seconds=seconds, text=turn.said.text)
        self._notifier.publish(Answered(turn.said, route, seconds, turn.trace.usage))
        if len(self._unstored) >= MAX_UNSTORED:
            log.warning("turn.not_stored")
            return
        self._unstored.append(turn)
        if not self._storing or self._storing.done():
            self._storing = self._scheduler.soon(self._store_and_learn())
        turn.life.storing = self._storing

    async def close(self) -> None:
        """Store what the scheduler's grace left over."""
        if self._batch:
            await self._batch
        while self._unstored and await self._store_some():
            pass

    async def _store_and_learn(self) -> None:
        while self._unstored:
            self._batch = asyncio.create_task(self._store_some())
            # Cancelled in its commit, it could not tell whether it was stored.
            stored, self._batch = await asyncio.shield(self._batch), None
            for turn in stored:
                if turn.origin == "message" and turn.is_kept and not turn.is_rejected:
                    self._learn_from(turn)

    async def _store_some(self) -> list[Turn]:
        """Storing is not the turn's to cancel: even of a withdrawn turn, it must be known which posts to hide."""
        stored = await self._store(batch := self._unstored[:BATCH])
        del self._unstored[: len(batch)]
        for turn in batch:
            turn.reading.clear()
        return stored

    async def _store(self, turns: list[Turn]) -> list[Turn]:
        try:
            await self._journal.note(*turns)
        except Exception as error:
            if len(turns) > 1 and not isinstance(error, OUTAGES):  # one bad turn must not take the others with it
                return [stored for turn in turns for stored in await self._store([turn])]
            log.exception("turn.not_stored", count=len(turns))
            return []
        return turns

    def _learn_from(self, turn: Turn) -> None:
        jobs = [self._scheduler.soon(learn(turn.afterwards())) for learn in self._learners]
        for job in jobs:
            turn.life.own(job)
        self._scheduler.soon(self._flush_after(jobs))

    async def _flush_after(self, jobs: Sequence[asyncio.Task[None]]) -> None:
        if jobs:
            await asyncio.wait(jobs)
        await self._journal.flush()

"""What follows a turn, never delaying a reply: storing it, and learning from it."""

import asyncio
from collections.abc import Callable, Sequence

import structlog

from bot.clock import Cancel
from bot.notifications import Notifier
from bot.scenes.journal import Journal
from bot.scheduler import Job, Scheduler
from bot.store.database import is_outage
from bot.turns import Turn
from bot.turns.notifications import Answered

log = structlog.get_logger()

MAX_UNSTORED = 1000  # answered turns that wait for the database; any more are not kept
BATCH = 25  # of them share a commit
RETRY_SECONDS = 10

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
        self._one_batch = asyncio.Lock()
        self._cancel_retry: Cancel = lambda: None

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
            self._storing = self._scheduler.soon(self._work_through())

    async def store_waiting(self) -> None:
        """Store the turns that wait now, so that an erasure finds them. Raises in an outage."""
        last = self._unstored[-1] if self._unstored else None
        while any(turn is last for turn in self._unstored):
            # Cancelled in its commit, it could not tell whether it was stored.
            for turn in await asyncio.shield(self._store_some()):
                if turn.origin == "message" and turn.is_kept and not turn.is_rejected:
                    self._learn_from(turn)

    async def close(self) -> None:
        """Store what the scheduler's grace left over."""
        try:
            while self._unstored:
                await self._store_some()
        except Exception:
            log.exception("turn.not_stored", count=len(self._unstored))

    async def _work_through(self) -> None:
        try:
            while self._unstored:
                await self.store_waiting()
        except Exception as error:
            log.warning("turn.storing_postponed", count=len(self._unstored), cause=repr(getattr(error, "orig", error)))
            self._cancel_retry()
            self._cancel_retry = self._scheduler.at(self._scheduler.clock.now() + RETRY_SECONDS, self._work_through)

    async def _store_some(self) -> list[Turn]:
        """Storing is not the turn's to cancel: even of a withdrawn turn, it must be known which posts to hide."""
        async with self._one_batch:
            return await self._store(self._unstored[:BATCH]) if self._unstored else []

    async def _store(self, turns: list[Turn]) -> list[Turn]:
        """These are the first in line, and in an outage they stay there."""
        stored = turns
        try:
            await self._journal.note(*turns)
        except Exception as error:
            if is_outage(error):
                raise
            if len(turns) > 1:  # one bad turn must not take the others with it
                return [one for turn in turns for one in await self._store([turn])]
            log.exception("turn.not_stored", count=1)
            stored = []
        del self._unstored[: len(turns)]
        for turn in turns:
            turn.reading.clear()
        return stored

    def _learn_from(self, turn: Turn) -> None:
        jobs = [self._scheduler.soon(learn(turn.afterwards())) for learn in self._learners]
        for job in jobs:
            turn.life.own(job)
        self._scheduler.soon(self._flush_after(jobs))

    async def _flush_after(self, jobs: Sequence[asyncio.Task[None]]) -> None:
        if jobs:
            await asyncio.wait(jobs)
        await self._journal.flush()

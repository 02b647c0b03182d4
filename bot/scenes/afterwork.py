"""What follows a turn, never delaying a reply: storing it, and learning from it."""

from collections.abc import Callable, Sequence

import structlog

from bot.scenes.journal import Journal
from bot.scheduler import Job, Scheduler
from bot.turns.turns import Turn

log = structlog.get_logger()

MAX_UNSTORED = 1000  # answered turns that wait for the database; any more are not kept

Learner = Callable[[Turn], Job]


class Afterwork:
    def __init__(self, journal: Journal, scheduler: Scheduler, learners: Sequence[Learner]) -> None:
        self._journal = journal
        self._scheduler = scheduler
        self._learners = learners
        self._unstored = 0

    def follow(self, turn: Turn) -> None:
        if not turn.replies:
            return
        log.info("turn.answered", route=turn.trace.route, seconds=turn.trace.seconds, text=turn.event.text)
        if self._unstored >= MAX_UNSTORED:
            log.warning("turn.not_stored")
        else:
            self._unstored += 1
            self._scheduler.soon(self._store_and_learn(turn))

    async def _store_and_learn(self, turn: Turn) -> None:
        try:
            await self._journal.note(turn)
        finally:
            self._unstored -= 1
        if turn.origin == "message" and turn.is_kept and not turn.is_rejected:
            for learn in self._learners:
                self._scheduler.soon(learn(turn))

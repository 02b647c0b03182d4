"""What follows a turn, never delaying a reply: storing it, and learning from it."""

from collections.abc import Callable, Sequence

import structlog

from bot.notifications import Notifier
from bot.scenes.journal import Journal
from bot.scheduler import Job, Scheduler
from bot.turns import Turn
from bot.turns.notifications import Answered

log = structlog.get_logger()

MAX_UNSTORED = 1000  # answered turns that wait for the database; any more are not kept

Learner = Callable[[Turn], Job]
"""Runs after a message was answered and kept. It is cancelled if the message is edited, deleted or erased."""


class Afterwork:
    def __init__(self, journal: Journal, scheduler: Scheduler, learners: Sequence[Learner], notifier: Notifier) -> None:
        self._journal = journal
        self._scheduler = scheduler
        self._learners = learners
        self._notifier = notifier
        self._unstored = 0

    def follow(self, turn: Turn, seconds: float = 0) -> None:
        turn.trace.add(seconds=(seconds := round(seconds, 2)))
        if not turn.life.spoken:
            return
        route = turn.life.spoken[0].reply.route
        log.info("turn.answered", route=route and route.level, seconds=seconds, text=turn.said.text)
        self._notifier.publish(Answered(turn.said, route, seconds, turn.trace.usage))
        if self._unstored >= MAX_UNSTORED:
            log.warning("turn.not_stored")
        else:
            self._unstored += 1
            self._scheduler.soon(self._store_and_learn(turn))

    async def _store_and_learn(self, turn: Turn) -> None:
        """Storing is not the turn's to cancel: even of a withdrawn turn, it must be known which posts to hide."""
        try:
            await self._journal.note(turn)
        finally:
            self._unstored -= 1
            turn.reading.clear()
        if turn.origin == "message" and turn.is_kept and not turn.is_rejected:
            for learn in self._learners:
                turn.life.own(self._scheduler.soon(learn(turn.afterwards())))

"""Turns: one at a time in each room, cancellable until something has been posted or done."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import AsyncExitStack
from weakref import WeakKeyDictionary

import structlog

from bot.clock import MINUTE, deadline, sleep
from bot.events import Event
from bot.llm.budget import Budget
from bot.llm.errors import NotAskedError
from bot.llm.fair_limiter import FairLimiter
from bot.notifications import Notifier
from bot.scheduler import Scheduler
from bot.turns.lifecycle import Lifecycle
from bot.turns.notifications import Cancelled, Dropped
from bot.turns.turn import Origin, Turn

__all__ = ["Origin", "Turn", "Turns"]

log = structlog.get_logger()

MAX_FRAGMENTS = 5  # so that somebody who never stops typing still gets an answer
MAX_WAITING = 8
MAX_UNADDRESSED = 50  # counted apart, so that a run on a help channel turns away nobody who calls a persona
MAX_BUSY_ROOMS = 2000
MAX_RUNNING = 64  # more would only share the processor, and all finish late together
CROWD = 16  # rooms
LONGEST_WAIT = 5 * MINUTE  # for an allowance and a place among those that run


class Turns:
    def __init__(
        self,
        scheduler: Scheduler,
        notifier: Notifier,
        take: Callable[[Turn], Awaitable[None]],
        most: int,
        budget: Budget,
    ) -> None:
        self._budget = budget
        self._most = min(most, MAX_RUNNING)
        self._places = FairLimiter(self._most, scheduler.clock, LONGEST_WAIT)
        self._running: set[Lifecycle] = set()
        self._outside: set[Lifecycle] = set()  # waiting for a place
        self._scheduler = scheduler
        self._notifier = notifier
        self._take = take
        self._queues: dict[str, list[Turn]] = {}  # by room; the first is running, or waits for a place
        # Each turn's messages, for as long as any after-work that is running or waiting holds on to it.
        self._alive: WeakKeyDictionary[Lifecycle, Sequence[Event]] = WeakKeyDictionary()
        self._is_closed = False

    @property
    def busy_rooms(self) -> int:
        return len(self._queues)

    def add(self, turn: Turn) -> None:
        for older in self.of(turn.room.id):
            # Speaking unasked is only worth it on the latest line, and never ahead of somebody who asked.
            if not older.is_prompted and not older.life.is_committed and (turn.is_prompted or not older.life.has_begun):
                self.cancel(older, "the conversation moved on")
        is_swamped = len(self._queues) >= (MAX_BUSY_ROOMS if turn.is_prompted else MAX_BUSY_ROOMS // 2)
        if self._is_closed or (is_swamped and turn.room.id not in self._queues):
            self._drop(turn)
            return
        self._alive[turn.life] = turn.fragments
        queue = self._queues.setdefault(turn.room.id, [])
        queue.insert(_fair_place(queue, turn), turn)
        if len(queue) == 1:
            self._start(turn)
        alike = [one for one in self.of(turn.room.id) if one.is_addressed == turn.is_addressed]
        if len(alike) > 1 + (MAX_WAITING if turn.is_addressed else MAX_UNADDRESSED):
            queue.remove(alike[-1])  # the latest of whoever has most
            self._drop(alike[-1])

    def of(self, room_id: str) -> list[Turn]:
        return [turn for turn in self._queues.get(room_id, ()) if not turn.life.is_cancelled]

    def retaken(self, room_id: str) -> set[str]:
        """The ids of the posts that a reroll is about to replace."""
        return {post.id for turn in self.of(room_id) if turn.retake for post in turn.retake.posts}

    def is_answering(self, event: Event) -> bool:
        return any(fragment.id == event.id for turn in self.of(event.room.id) for fragment in turn.fragments)

    def cancel(self, turn: Turn, why: str) -> None:
        turn.trace.add(mishap=why)
        turn.life.cancel()
        if not turn.life.has_begun:
            self._leave_queue(turn)
        self._notifier.publish(Cancelled(turn.said, why))

    def cancel_all(self, room_id: str, why: str) -> None:
        for turn in self.of(room_id):
            self.cancel(turn, why)

    def continued_by(self, event: Event) -> Sequence[Event]:
        """If the event adds to its author's unanswered turn, cancel that turn and return its fragments."""
        if event.room.id not in self._queues or event.pinged or event.reply_to:
            return ()
        for turn in reversed(self.of(event.room.id)):
            is_open = not turn.life.is_committed and turn.origin == "message" and len(turn.fragments) < MAX_FRAGMENTS
            if is_open and turn.said.author.is_same(event.author):
                self.cancel(turn, "its author added to it")
                return turn.fragments
        return ()

    def withdraw(self, room_id: str, event_ids: Collection[str]) -> list[Sequence[Event]]:
        """These events have changed. End their after-work, and return the fragments of turns that can restart."""
        self.withdraw_where(lambda event: event.id in event_ids)
        cancelled = [turn for turn in self.of(room_id) if turn.life.is_withdrawn and not turn.life.is_committed]
        for turn in cancelled:
            self.cancel(turn, "it was edited or deleted")
        return [turn.fragments for turn in cancelled if turn.answers_a_message]

    def withdraw_where(self, is_gone: Callable[[Event], bool]) -> set[asyncio.Task[None]]:
        """Keep nothing of the turns for these events. Return their tasks, which may take a moment to end."""
        lives = [life for life, fragments in self._alive.items() if any(map(is_gone, fragments))]
        for life in lives:
            life.withdraw()
        return {task for life in lives for task in life.tasks}

    def disown(self, account: str) -> set[asyncio.Task[None]]:
        """End all that is under way for somebody, and take their words back from everybody else's turns."""
        tasks = self.withdraw_where(lambda event: event.author.id == account)
        for turn in [turn for room_id in self._queues for turn in self.of(room_id)]:
            turn.reading.add_events(filter(None, [turn.said.quote, *turn.fragments]))  # it may not have begun
            turn.reading.retracted.delete(
                event for event, whose in turn.reading.sources() if event and whose == account
            )
            if turn.said.author.id == account:
                self.cancel(turn, "its author's data was erased")
        return tasks

    def close(self) -> None:
        """Let the running turns finish, and start no more."""
        self._is_closed = True
        for waiting in [turn for room_id in self._queues for turn in self.of(room_id) if self._is_waiting(turn)]:
            self.cancel(waiting, "the bot was shutting down")

    def _start(self, turn: Turn) -> None:
        clock = self._scheduler.clock

        async def run() -> None:
            structlog.contextvars.bind_contextvars(turn=turn.id, room=turn.room.id)
            await sleep(clock, turn.not_before - clock.now())
            await self._admit(turn)

        def start_next(_: object) -> None:
            if queue := self._leave_queue(turn):
                self._start(queue[0])

        turn.life.begin(task := self._scheduler.soon(run()), clock.now())
        task.add_done_callback(start_next)

    async def _admit(self, turn: Turn) -> None:
        async with AsyncExitStack() as stack:
            self._note_crowd(turn)
            self._outside.add(turn.life)
            stack.callback(self._outside.discard, turn.life)
            tag, clock = turn.tag("turn"), self._scheduler.clock
            try:
                async with deadline(clock, clock.now() + LONGEST_WAIT):
                    if turn.is_prompted and not turn.script:
                        await stack.enter_async_context(self._budget.admit(tag))
                    await stack.enter_async_context(self._places.one_for(tag))
            except (NotAskedError, TimeoutError):
                return self._drop(turn)
            turn.life.admit(clock.now())
            self._outside.remove(turn.life)
            self._running.add(turn.life)
            stack.callback(self._running.discard, turn.life)
            self._note_crowd(turn)
            return await self._take(turn)

    def _is_waiting(self, turn: Turn) -> bool:
        return not turn.life.has_begun or turn.life in self._outside

    def _note_crowd(self, turn: Turn) -> None:
        if len(self._queues) > min(CROWD, self._most):
            for life in (turn.life, *self._running):
                life.is_crowded = True

    def _drop(self, turn: Turn) -> None:
        turn.trace.add(mishap="too many messages were waiting")
        turn.ended.set()
        log.warning("turn.dropped", room=turn.room.id)
        is_awaited = turn.is_prompted and turn.is_addressed and turn.answers_a_message and not self._is_closed
        self._notifier.publish(Dropped(turn.said, is_awaited))

    def _leave_queue(self, turn: Turn) -> list[Turn]:
        queue = self._queues[turn.room.id]
        queue[:] = [one for one in queue if one.life is not turn.life]
        turn.ended.set()
        if not queue:
            del self._queues[turn.room.id]
        return queue


def _fair_place(queue: Sequence[Turn], turn: Turn) -> int:
    """Everybody's first turn comes before anybody's second, and so on. Within a round they keep their order."""
    own, seen = sum(one.said.author.id == turn.said.author.id for one in queue), Counter[str]()
    for place, one in enumerate(queue):
        if seen[one.said.author.id] > own and own == seen[turn.said.author.id]:
            return place
        seen[one.said.author.id] += 1
    return len(queue)

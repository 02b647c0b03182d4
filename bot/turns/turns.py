"""Turns: one at a time in each room, cancellable until something has been posted or done."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from weakref import WeakKeyDictionary

import structlog

from bot.clock import sleep
from bot.events import Event
from bot.notifications import Notifier
from bot.scheduler import Scheduler
from bot.turns.lifecycle import Lifecycle
from bot.turns.notifications import Cancelled, Dropped
from bot.turns.turn import Origin, Turn

__all__ = ["Origin", "Turn", "Turns"]

log = structlog.get_logger()

MAX_FRAGMENTS = 5  # so that somebody who never stops typing still gets an answer
MAX_WAITING = 8
MAX_BUSY_ROOMS = 1000


class Turns:
    def __init__(self, scheduler: Scheduler, notifier: Notifier, take: Callable[[Turn], Awaitable[None]]) -> None:
        self._scheduler = scheduler
        self._notifier = notifier
        self._take = take
        self._queues: dict[str, list[Turn]] = {}  # by room; the first is running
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
                self.cancel(older, "the room moved on")
        is_swamped = len(self._queues) >= (MAX_BUSY_ROOMS if turn.is_prompted else MAX_BUSY_ROOMS // 2)
        if self._is_closed or is_swamped or len(self.of(turn.room.id)) > MAX_WAITING:
            turn.trace.add(mishap="too many messages were waiting")
            turn.ended.set()
            log.warning("turn.dropped", room=turn.room.id)
            self._notifier.publish(Dropped(turn.said))
            return
        self._alive[turn.life] = turn.fragments
        queue = self._queues.setdefault(turn.room.id, [])
        queue.append(turn)
        if len(queue) == 1:
            self._start(turn)

    def of(self, room_id: str) -> list[Turn]:
        return [turn for turn in self._queues.get(room_id, ()) if not turn.life.is_cancelled]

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
        for waiting in [turn for queue in self._queues.values() for turn in queue[1:]]:
            self.cancel(waiting, "the bot was shutting down")

    def _start(self, turn: Turn) -> None:
        clock = self._scheduler.clock

        async def run() -> None:
            structlog.contextvars.bind_contextvars(turn=turn.id, room=turn.room.id)
            await sleep(clock, turn.not_before - clock.now())
            await self._take(turn)

        def start_next(_: object) -> None:
            if queue := self._leave_queue(turn):
                self._start(queue[0])

        turn.life.begin(task := self._scheduler.soon(run()), clock.now())
        task.add_done_callback(start_next)

    def _leave_queue(self, turn: Turn) -> list[Turn]:
        queue = self._queues[turn.room.id]
        queue[:] = [one for one in queue if one.life is not turn.life]
        turn.ended.set()
        if not queue:
            del self._queues[turn.room.id]
        return queue

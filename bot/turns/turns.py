"""Turns: one at a time in each room, cancellable until something has been posted or done."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

import structlog

from bot.clock import sleep
from bot.events import Event, joined
from bot.llm import Attempts, Image, Tag
from bot.personas import Persona
from bot.scheduler import Scheduler
from bot.turns.trace import Trace
from bot.venue import File

log = structlog.get_logger()

DEADLINE_SECONDS = 90
MAX_FRAGMENTS = 5  # so that somebody who never stops typing still gets an answer
MAX_WAITING = 8
MAX_BUSY_ROOMS = 1000

Origin = Literal["message", "reroll", "errand", "greeting"]


@dataclass(eq=False)
class Turn:
    fragments: Sequence[Event]
    trace: Trace
    is_prompted: bool = True  # somebody is waiting for it
    guidance: str = ""  # from whatever started the turn, such as a reminder
    origin: Origin = "message"  # only from a message is anything learned
    script: str = ""  # words that are already written, such as a greeting
    is_committed: bool = False  # something was posted or done, so it can no longer start again
    is_withdrawn: bool = False  # its words were edited or deleted after that, and must not be kept
    is_rejected: bool = False
    is_banter: bool = False  # the persona now speaking was called on by another
    is_off_the_record: bool = False  # it must be neither kept nor shown to a later prompt
    witnesses: set[str] = field(default_factory=set)  # the accounts whose words its prompts held
    images: tuple[Image, ...] = ()  # attached to its event
    files: list[File] = field(default_factory=list)  # made by tools, for the next reply
    footnotes: list[str] = field(default_factory=list)  # small print under the next reply, such as its sources
    draft: Callable[[], str] | None = None  # gives the reply so far, cleaned
    is_cleared: bool = False  # the route is known, so the draft may be shown
    doing: str = ""  # for a status line: "searching the web"
    replies: list[Event] = field(default_factory=list)
    not_before: float = 0
    deadline: float = 0
    attempts: Attempts = field(default_factory=Attempts)
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    task: asyncio.Task[None] | None = None

    def __post_init__(self) -> None:
        self.said = joined(self.fragments)  # the author's own words
        self.event = self.said  # gains the text of attached files, which anybody may have written
        self.room = self.event.room

    @property
    def answers_a_message(self) -> bool:
        return self.origin in ("message", "reroll")

    @property
    def is_hidden(self) -> bool:
        return self.is_rejected or self.is_off_the_record

    @property
    def is_kept(self) -> bool:
        return not self.is_withdrawn and not self.is_off_the_record

    def tag(self, purpose: str, persona: Persona | None = None) -> Tag:
        return Tag(
            server=self.room.server,
            member=self.event.author.id if self.is_prompted else "",  # nobody pays for being overheard
            persona=persona.id if persona else "",
            purpose=purpose,
            tally=self.trace.usage,
            attempts=self.attempts,
            deadline=self.deadline,
            is_prompted=self.is_prompted,
        )


class Turns:
    take: Callable[[Turn], Awaitable[None]]  # set by the engine, which is built after the parts that add turns

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._queues: dict[str, list[Turn]] = {}  # by room; the first is running
        self._is_closed = False

    @property
    def busy_rooms(self) -> int:
        return len(self._queues)

    def add(self, turn: Turn) -> None:
        for older in self.of(turn.room.id):
            # Speaking unasked is only worth it on the latest line, and never ahead of somebody who asked.
            if not older.is_prompted and not older.is_committed and (turn.is_prompted or not older.task):
                self.cancel(older, "the room moved on")
        is_swamped = len(self._queues) >= (MAX_BUSY_ROOMS if turn.is_prompted else MAX_BUSY_ROOMS // 2)
        if self._is_closed or is_swamped or len(self.of(turn.room.id)) > MAX_WAITING:
            turn.trace.mishap = "too many messages were waiting"
            turn.ended.set()
            log.warning("turn.dropped", room=turn.room.id)
            return
        queue = self._queues.setdefault(turn.room.id, [])
        queue.append(turn)
        if len(queue) == 1:
            self._start(turn)

    def of(self, room_id: str) -> list[Turn]:
        return [turn for turn in self._queues.get(room_id, ()) if not turn.trace.mishap]

    def cancel(self, turn: Turn, why: str) -> None:
        turn.trace.mishap = why
        if turn.task:
            turn.task.cancel()
        else:
            self._queues[turn.room.id].remove(turn)
            turn.ended.set()

    def cancel_all(self, room_id: str, why: str) -> None:
        for turn in self.of(room_id):
            self.cancel(turn, why)

    def disown(self, account: str) -> None:
        """Keep nothing of the turns that are under way for somebody."""
        for turn in [turn for room_id in self._queues for turn in self.of(room_id) if turn.event.author.id == account]:
            turn.is_withdrawn = True
            self.cancel(turn, "its author's data was erased")

    def continued_by(self, event: Event) -> Sequence[Event]:
        """If the event adds to its author's unanswered turn, cancel that turn and return its fragments."""
        if event.room.id not in self._queues or event.pinged or event.reply_to:
            return ()
        for turn in reversed(self.of(event.room.id)):
            is_open = not turn.is_committed and turn.origin == "message" and len(turn.fragments) < MAX_FRAGMENTS
            if is_open and turn.event.author.is_same(event.author):
                self.cancel(turn, "its author added to it")
                return turn.fragments
        return ()

    def withdraw(self, room_id: str, event_ids: Collection[str]) -> list[Sequence[Event]]:
        """These events have changed. Cancel the turns that can still start again, and return their fragments."""
        cancelled = []
        for turn in self.of(room_id):
            if any(fragment.id in event_ids for fragment in turn.fragments):
                turn.is_withdrawn = True
                if not turn.is_committed:
                    self.cancel(turn, "it was edited or deleted")
                    cancelled.append(turn.fragments)
        return cancelled

    def close(self) -> None:
        """Let the running turns finish, and start no more."""
        self._is_closed = True
        for waiting in [turn for queue in self._queues.values() for turn in queue[1:]]:
            self.cancel(waiting, "the bot was shutting down")

    def _start(self, turn: Turn) -> None:
        async def run() -> None:
            structlog.contextvars.bind_contextvars(turn=turn.id, room=turn.room.id)
            await sleep(self._scheduler.clock, turn.not_before - self._scheduler.clock.now())
            await self.take(turn)

        def start_next(_: object) -> None:
            queue = self._queues[turn.room.id]
            queue.remove(turn)
            turn.ended.set()
            if queue:
                self._start(queue[0])
            else:
                del self._queues[turn.room.id]

        turn.deadline = self._scheduler.clock.now() + DEADLINE_SECONDS
        turn.task = self._scheduler.soon(run())
        turn.task.add_done_callback(start_next)

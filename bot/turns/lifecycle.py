"""The one owner of a turn's deadline, of what it has done for good, and of all that can be cancelled of it."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from bot.clock import Clock, deadline
from bot.llm import Attempts, ModelError
from bot.turns.values import Spoken

DEADLINE_SECONDS = 90


class Lifecycle:
    def __init__(self) -> None:
        self.id = secrets.token_hex(4)
        self.attempts = Attempts()
        self.ended = asyncio.Event()
        self.deadline = 0.0
        self.spoken: tuple[Spoken, ...] = ()
        self.is_committed = False  # something was posted or done, so it can no longer start again
        self.is_cancelled = False
        self.is_crowded = False  # it ran among so many that a slow or failed call may be their doing
        self.is_posting = False  # its words are ready, so any delay is the venue's
        self.is_withdrawn = False  # its message was edited, deleted or erased, so nothing of it may be kept
        self._task: asyncio.Task[None] | None = None
        self._afterwork: set[asyncio.Task[None]] = set()

    @property
    def has_begun(self) -> bool:
        return self._task is not None

    @property
    def tasks(self) -> set[asyncio.Task[None]]:
        """Those that are still running."""
        return {task for task in (self._task, *self._afterwork) if task and not task.done()}

    def begin(self, task: asyncio.Task[None], now: float) -> None:
        self._task, self.deadline = task, now + DEADLINE_SECONDS

    def admit(self, now: float) -> None:
        """The wait for a place is not taken from its time."""
        self.deadline = now + DEADLINE_SECONDS

    def in_time(self, clock: Clock) -> AbstractAsyncContextManager[None]:
        """Raises TimeoutError at the deadline."""
        return deadline(clock, self.deadline)

    @asynccontextmanager
    async def alone(self, clock: Clock, what: str) -> AsyncIterator[None]:
        """The whole life of a turn that the engine does not run. Raises ModelError at the deadline."""
        self.admit(clock.now())
        try:
            async with self.in_time(clock):
                yield
        except TimeoutError:
            raise ModelError(f"{what} was not answered in time") from None
        finally:
            self.ended.set()

    def commit(self, spoken: Spoken | None = None) -> None:
        self.is_committed = True
        if spoken:
            self.spoken += (spoken,)

    def cancel(self) -> None:
        """Stop answering. What was posted already still gets its after-work."""
        self.is_cancelled = True
        if self._task:
            self._task.cancel()

    def withdraw(self) -> None:
        """End all of the after-work, and allow no more."""
        self.is_withdrawn = True
        for task in self._afterwork:
            task.cancel()

    def own(self, afterwork: asyncio.Task[None]) -> None:
        self._afterwork.add(afterwork)
        afterwork.add_done_callback(self._afterwork.discard)
        if self.is_withdrawn:
            afterwork.cancel()

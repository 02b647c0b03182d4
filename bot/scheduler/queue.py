"""Promised work. Each piece is a stored record, which stays until its kind's handler has returned."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from math import inf
from typing import Any, NamedTuple, TypeVar

import structlog

from bot.clock import HOUR, Cancel, Clock
from bot.errors import OutdatedError
from bot.scheduler.jobs import Jobs
from bot.store import Record, Records
from bot.store.timers import Timer, Timers
from bot.venue import VenueError

log = structlog.get_logger()

R = TypeVar("R", bound=Record)

# An alarm counts seconds. Only looking shows a clock that has jumped, a sleep, or what another process has left.
LOOK_SECONDS = 30
HOLD_SECONDS, RENEW_SECONDS = 12, 4  # so this long after its process died, work is free again
FIRST_REST, LONGEST_REST = 5, HOUR  # after a failure; it doubles
AT_ONCE = 50


class _Handler(NamedTuple):
    run: Callable[[Any], Awaitable[object]]
    is_repeatable: bool


class Scheduler(Jobs):
    def __init__(self, clock: Clock, records: Records) -> None:
        super().__init__(clock)
        self._timers = Timers(records)
        self._handlers: dict[str, _Handler] = {}
        self._serves: Callable[[str], bool] = lambda server: False
        self._own_servers = {""}  # those that it has set a timer for; work for no server is anybody's
        self._attempts: dict[int, asyncio.Task[None]] = {}  # these three are by record
        self._in_hand: dict[int, Timer] = {}
        self._done: set[int] = set()  # though the store could not be told so yet
        self._places = asyncio.Semaphore(AT_ONCE)
        self._next_look = inf
        self._cancel_look: Cancel = lambda: None

    def on_timer(self, kind: str, handler: Callable[[Any], Awaitable[object]], *, is_repeatable: bool = False) -> None:
        """The handler gets each record as its kind's type, and gets it again if it raises or the process ends.

        One process at a time has it, unless it is repeatable: doing that twice, even at once, does no harm.
        """
        self._handlers[kind] = _Handler(handler, is_repeatable)

    async def set_timer(self, due: float, record: R) -> R:
        """Keep the record, and at `due` hand it to its kind's handler. Erasing it sooner cancels."""
        record = await self._timers.add(due, record)
        self._expect(record, due)
        return record

    async def replace_timer(self, old: Record, new: Record) -> bool:
        """In one step, with one that is due now. False if the old one had gone."""
        if is_replaced := await self._timers.replace(old.id, now := self.clock.now(), new):
            self._expect(new, now)
        return is_replaced

    async def promise(self, record: R) -> R:
        """Keep work that the caller will `carry_out` at once. It is done even if the caller never gets that far."""
        record = await self._timers.add(0, record)
        self._expect(record, self.clock.now() + LOOK_SECONDS)
        return record

    async def carry_out(self, record: Record) -> None:
        """Raise what its handler raised, though it will be tried again. It goes on if the caller gives up."""
        failures: list[Exception] = []
        while attempt := self._attempts.get(record.id):  # a look came first, and may have failed
            await asyncio.wait([attempt])
        await asyncio.shield(self._start(record.id, record.kind, failures.append))
        if failures:
            raise failures[0]

    def timer_of(self, record: Record) -> Timer:
        """For a handler: when its record fell due, and which try this is."""
        return self._in_hand.get(record.id) or Timer(record.id, record.kind, record.server, self.clock.now(), 1, 0)

    async def resume(self, serves: Callable[[str], bool]) -> None:
        """Take up the stored work of the servers that this process serves. What is overdue starts at once."""
        self._serves = serves
        await self._look()

    async def close(self, grace: float) -> None:
        self._next_look = -inf  # so that no other is set
        await super().close(grace)

    def _expect(self, record: Record, when: float) -> None:
        self._own_servers.add(record.server)
        self._look_by(when)

    def _look_by(self, when: float) -> None:
        if when >= self._next_look:
            return
        if when <= self.clock.now():
            self.soon(self._look())
        else:
            self._cancel_look()
            self._next_look, self._cancel_look = when, self.at(when, self._look)

    async def _look(self) -> None:
        if self._next_look == -inf:
            return
        self._cancel_look()
        self._next_look, now = inf, self.clock.now()
        self._look_by(now + LOOK_SECONDS)
        for timer in await self._timers.due_by(now + LOOK_SECONDS):
            is_ours = timer.server in self._own_servers or self._serves(timer.server)
            if is_ours and timer.kind in self._handlers and timer.record not in self._attempts:
                if (ready_at := _ready_at(timer, now)) <= self.clock.now():
                    self._start(timer.record, timer.kind)
                else:
                    self._look_by(ready_at)

    def _start(self, record_id: int, kind: str, tell: Callable[[Exception], None] | None = None) -> asyncio.Task[None]:
        async def attempt() -> None:
            try:
                if self._handlers[kind].is_repeatable:  # an erasure waits behind no reminder
                    await self._try(record_id)
                else:
                    async with self._places:
                        await self._try(record_id)
            except Exception as error:
                trace = None if isinstance(error, VenueError) else error
                log.warning("work.postponed", kind=kind, cause=type(error).__name__ if trace else error, exc_info=trace)
                if tell:
                    tell(error)
            finally:
                self._in_hand.pop(record_id, None)

        task = self._attempts[record_id] = self.soon(attempt())
        task.add_done_callback(lambda _: self._attempts.pop(record_id))
        return task

    async def _try(self, record_id: int) -> None:
        if not (found := await self._timers.find(record_id)):
            self._done.discard(record_id)
            return
        timer, record = found
        if record_id not in self._done:
            handler, now = self._handlers[record.kind], self.clock.now()
            if _ready_at(timer, now) > now and not handler.is_repeatable:
                return
            if not handler.is_repeatable and not await self._timers.claim(timer, now + HOLD_SECONDS):
                return
            timer = self._in_hand[record_id] = timer._replace(tries=timer.tries + 1)
            try:
                with suppress(OutdatedError), self._holding(timer):
                    await handler.run(record)
            except Exception:
                until = self.clock.now() + min(FIRST_REST * 2 ** (timer.tries - 1), LONGEST_REST)
                self._look_by(until)
                await self._timers.rest(timer, until)
                raise
            self._done.add(record_id)
        await self._timers.finish(record, self.clock.now())
        self._done.discard(record_id)

    @contextmanager
    def _holding(self, timer: Timer) -> Iterator[None]:
        is_held = not self._handlers[timer.kind].is_repeatable
        cancel: Cancel

        async def renew() -> None:
            nonlocal cancel
            if is_held:
                cancel = self.at(self.clock.now() + RENEW_SECONDS, renew)
                await self._timers.hold(timer, self.clock.now() + HOLD_SECONDS)

        cancel = self.at(self.clock.now() + RENEW_SECONDS, renew)
        try:
            yield
        finally:
            is_held = False
            cancel()


def _ready_at(timer: Timer, now: float) -> float:
    was_put_back = timer.not_before > now + 2 * LONGEST_REST  # the clock, that is
    return timer.due if was_put_back else max(timer.due, timer.not_before)

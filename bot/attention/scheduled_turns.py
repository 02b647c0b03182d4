"""Turns that no new message starts: a reminder, a check-in, or a moderator's answer."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

import structlog

from bot.attention import Attention
from bot.clock import DAY, HOUR, MINUTE
from bot.events import Event, Room
from bot.memory.check_ins import CheckIns
from bot.personas import Casts
from bot.prompts import plain_name, render
from bot.scheduler import Scheduler
from bot.store.kinds import CheckIn, ModeratorsAnswer, Reminder
from bot.text.echoes import Passage
from bot.turns import ScheduledTurn, Turn, Turns
from bot.venue import Post, Venue, VenueDownError, VenueError
from bot.wording import say

log = structlog.get_logger()

TRIES_IN_CHARACTER = 3  # each costs a model call
REFUSED_TRIES = 30  # about a day of them, when neither the room nor a DM will take it


@runtime_checkable
class KeepsPosts(Protocol):
    async def has_posted(self, room: Room | None, account: str, footnote: str, since: float) -> bool:
        """Whether a post of ours has this footnote or, with none, only pings the account. No room means their DMs."""


@dataclass
class ScheduledTurns:
    """Each raises VenueError to be tried again."""

    venue: Venue
    casts: Casts
    attention: Attention
    turns: Turns
    scheduler: Scheduler
    check_ins: CheckIns
    is_verbatim: bool  # a weak model would lose what it was to pass on

    async def remind(self, reminder: Reminder) -> None:
        minutes_late = round((self.scheduler.clock.now() - reminder.due) / MINUTE)
        guidance = render("reminder", name=plain_name(reminder.name), minutes_late=minutes_late)
        plainly = say("notices.reminder", text=reminder.text)
        receipt = say("notices.reminder_number", number=reminder.id)
        await self.run(ScheduledTurn(reminder, "a reminder came due", guidance, plainly, receipt))

    async def pass_on(self, answer: ModeratorsAnswer) -> None:
        guidance = render("moderators_answer", guidance=answer.guidance)
        plainly = say("deferred.moderators_answer", guidance=answer.guidance)
        receipt = say("deferred.answer_number", number=answer.id)
        await self.run(ScheduledTurn(answer, "a moderator answered", guidance, plainly, receipt))

    async def check_in(self, check_in: CheckIn) -> None:
        is_retry = self.scheduler.timer_of(check_in).tries > 1
        if await self.check_ins.clear_to_ask(check_in, is_retry=is_retry):
            days = max(1, round((self.scheduler.clock.now() - check_in.at) / DAY))
            guidance = render("check_in", name=plain_name(check_in.name), days=days)
            await self.run(ScheduledTurn(check_in, "they opted in to check-ins", guidance, fallback=""))

    async def run(self, scheduled: ScheduledTurn) -> None:
        """In character if possible, else plainly, else by DM."""
        event = scheduled.event(self.venue.room(scheduled.bookmark.room), self.scheduler.clock.now())
        cast, tries = self.casts.at(event.room), self.scheduler.timer_of(scheduled.bookmark).tries
        if tries > 1 and await self._is_posted(scheduled, event.room):
            return
        is_open = not self.attention.why_closed(cast)
        if is_open and scheduled.bookmark.persona in cast.personas and tries <= TRIES_IN_CHARACTER:
            turn = await self._speak(scheduled, event)
            if turn.replies or (turn.life.is_committed and await self._is_posted(scheduled, event.room)):
                return
            if not scheduled.fallback:
                raise VenueDownError("The persona could not speak.")
        if scheduled.fallback and not self.attention.scenes.retracted.takes(Passage.of(event)):
            await self._say_plainly(scheduled, event.room if is_open else None, tries)

    async def _speak(self, scheduled: ScheduledTurn, event: Event) -> Turn:
        persona, script = scheduled.bookmark.persona, scheduled.fallback if self.is_verbatim else ""
        turn = self.attention.summon(
            persona, [event], "errand", scheduled.reason, guidance=scheduled.guidance, script=script
        )
        self.turns.add(turn := replace(turn, receipt=scheduled.receipt))
        with suppress(asyncio.CancelledError):  # at a shutdown there is still time to say it plainly
            await turn.ended.wait()
        return turn

    async def _say_plainly(self, scheduled: ScheduledTurn, room: Room | None, tries: int) -> None:
        text = scheduled.fallback[: self.venue.max_length - len(scheduled.receipt)]  # an edit may have made it long
        account, post = scheduled.bookmark.account, Post(text=text, footnote=scheduled.receipt)
        if room:
            with _unless_refused():
                await self.venue.post(room, replace(post, ping=account))
                return
        if tries > 1 and await self._is_posted(scheduled, None):
            return
        try:
            await self.venue.dm(account, post)
        except VenueError as error:
            if isinstance(error, VenueDownError) or tries < REFUSED_TRIES:
                raise
            log.warning("work.abandoned", kind=scheduled.bookmark.kind, cause=str(error))

    async def _is_posted(self, scheduled: ScheduledTurn, room: Room | None) -> bool:
        """A post can arrive though its sender was killed, or was told that it failed."""
        if isinstance(self.venue, KeepsPosts):
            since = self.scheduler.timer_of(scheduled.bookmark).due - HOUR  # the two clocks may differ
            with _unless_refused():
                return await self.venue.has_posted(room, scheduled.bookmark.account, scheduled.receipt, since)
        return False


@contextmanager
def _unless_refused() -> Iterator[None]:
    """An outage is waited out. After a refusal, something else is tried."""
    try:
        yield
    except VenueError as error:
        if isinstance(error, VenueDownError):
            raise

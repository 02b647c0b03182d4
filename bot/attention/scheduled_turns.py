"""Turns that no new message starts: a reminder, a check-in, or a moderator's answer."""

from contextlib import suppress
from dataclasses import dataclass

from bot.attention import Attention
from bot.clock import DAY, MINUTE, Clock
from bot.events import Event
from bot.memory.check_ins import CheckIns
from bot.personas import Casts
from bot.prompts import plain_name, render
from bot.store.kinds import CheckIn, ModeratorsAnswer, Reminder
from bot.text.echoes import Passage
from bot.turns import ScheduledTurn, Turns
from bot.venue import Post, Venue, VenueError
from bot.wording import say


@dataclass
class ScheduledTurns:
    venue: Venue
    casts: Casts
    attention: Attention
    turns: Turns
    clock: Clock
    check_ins: CheckIns | None = None
    is_verbatim: bool = False  # a weak model would lose what it was to pass on

    async def remind(self, reminder: Reminder) -> None:
        guidance = render(
            "reminder", name=plain_name(reminder.name), minutes_late=round((self.clock.now() - reminder.due) / MINUTE)
        )
        await self.run(
            ScheduledTurn(reminder, "a reminder came due", guidance, say("notices.reminder", text=reminder.text))
        )

    async def pass_on(self, answer: ModeratorsAnswer) -> None:
        guidance = render("moderators_answer", guidance=answer.guidance)
        plainly = say("deferred.moderators_answer", guidance=answer.guidance)
        await self.run(ScheduledTurn(answer, "a moderator answered", guidance, plainly))

    async def check_in(self, check_in: CheckIn) -> None:
        if self.check_ins and await self.check_ins.clear_to_ask(check_in):
            days = max(1, round((self.clock.now() - check_in.at) / DAY))
            guidance = render("check_in", name=plain_name(check_in.name), days=days)
            await self.run(ScheduledTurn(check_in, "they opted in to check-ins", guidance, fallback=""))

    async def run(self, scheduled: ScheduledTurn) -> None:
        """In character if possible, else plainly, else by DM."""
        event, turn = scheduled.event(self.venue.room(scheduled.bookmark.room), self.clock.now()), None
        cast, persona = self.casts.at(event.room), scheduled.bookmark.persona
        is_open = not self.attention.why_closed(cast)
        try:
            if is_open and persona in cast.personas:
                script = scheduled.fallback if self.is_verbatim else ""
                turn = self.attention.summon(
                    persona, [event], "errand", scheduled.reason, guidance=scheduled.guidance, script=script
                )
                self.turns.add(turn)
                await turn.ended.wait()
        finally:  # at a shutdown too, since its record is already gone
            is_taken_back = self.attention.scenes.retracted.takes(Passage.of(event))
            if scheduled.fallback and not (turn and turn.replies) and not is_taken_back:
                await self._say_plainly(scheduled.fallback, event, in_room=is_open)

    async def _say_plainly(self, text: str, event: Event, *, in_room: bool) -> None:
        if in_room:
            with suppress(VenueError):
                await self.venue.post(event.room, Post(text=text, ping=event.author.id))
                return
        await self.venue.dm(event.author.id, Post(text=text))

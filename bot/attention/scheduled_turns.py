"""Turns that no new message starts: a reminder, or a moderator's answer."""

from contextlib import suppress
from dataclasses import dataclass

from bot.attention import Attention
from bot.clock import Clock
from bot.events import Event
from bot.personas import Casts
from bot.scenes import ScheduledTurn, Turns
from bot.venue import Post, Venue, VenueError


@dataclass
class ScheduledTurns:
    venue: Venue
    casts: Casts
    attention: Attention
    turns: Turns
    clock: Clock

    async def run(self, errand: ScheduledTurn) -> None:
        """In character if possible, else plainly, else by DM."""
        event, turn = errand.event(self.venue.room(errand.bookmark.room), self.clock.now()), None
        cast, persona = self.casts.at(event.room), errand.bookmark.persona
        is_open = not self.attention.why_closed(cast)
        try:
            if is_open and persona in cast.personas:
                turn = self.attention.summon(persona, [event], "errand", errand.reason, guidance=errand.guidance)
                self.turns.add(turn)
                await turn.ended.wait()
        finally:  # at a shutdown too, since its record is already gone
            if not (turn and turn.replies):
                await self._say_plainly(errand.fallback, event, in_room=is_open)

    async def _say_plainly(self, text: str, event: Event, *, in_room: bool) -> None:
        if in_room:
            with suppress(VenueError):
                await self.venue.post(event.room, Post(text=text, ping=event.author.id))
                return
        await self.venue.dm(event.author.id, Post(text=text))

"""Turns that no new message starts: a reminder, or a moderator's answer."""

from contextlib import suppress
from dataclasses import dataclass, replace

from bot.attention import Attention
from bot.clock import Clock
from bot.personas import Casts
from bot.scenes import Errand, Turns
from bot.venue import Post, Venue, VenueError


@dataclass
class Errands:
    venue: Venue
    casts: Casts
    attention: Attention
    turns: Turns
    clock: Clock

    async def run(self, errand: Errand) -> None:
        """In character if possible, else plainly, else by DM."""
        event = errand.event(self.venue.room(errand.bookmark.room), self.clock.now())
        cast, persona = self.casts.at(event.room), errand.bookmark.persona
        plain = Post(text=errand.fallback)
        if not self.attention.why_closed(cast):
            if persona in cast.personas:
                turn = self.attention.summon(persona, event, "errand", errand.reason, guidance=errand.guidance)
                self.turns.add(turn)
                await turn.ended.wait()
                if turn.replies:
                    return
            with suppress(VenueError):
                await self.venue.post(event.room, replace(plain, ping=event.author.id))
                return
        await self.venue.dm(event.author.id, plain)

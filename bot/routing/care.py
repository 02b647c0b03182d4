"""Somebody who may be in danger: knowing it for a while, and what a persona is told."""

from dataclasses import dataclass, field, replace

from cachetools import LRUCache

from bot.clock import HOUR, Clock
from bot.judgements.routing import DISTRESS, Level
from bot.personas import MAX_ROOMS, Casts
from bot.prompts import render
from bot.turns import Route, Turn

CARE_SECONDS = 2 * HOUR


@dataclass
class Care:
    clock: Clock
    casts: Casts
    _last_seen: LRUCache[tuple[str, str], float] = field(default_factory=lambda: LRUCache(MAX_ROOMS))

    @property
    def help(self) -> str:
        return self.casts.library.distress_help

    def is_worried(self, turn: Turn) -> bool:
        """Whether this author was in distress here a short while ago."""
        seen = self._last_seen.get((turn.room.id, turn.said.author.id))
        return seen is not None and self.clock.now() - seen < CARE_SECONDS

    def reroute(self, turn: Turn, route: Route) -> Route:
        """Distress wins over every level. What would be rejected just after it is most likely more of the same."""
        if DISTRESS not in route.intents and not (route.level is Level.MANIPULATION and self.is_worried(turn)):
            return route
        self._last_seen[turn.room.id, turn.said.author.id] = self.clock.now()
        return replace(route, level=Level.SIMPLE, intents=(DISTRESS,))

    def guidance(self, turn: Turn) -> str:
        return render("distress", is_now=DISTRESS in turn.intents, help=self.help) if self.is_worried(turn) else ""

"""Somebody who may be in danger: knowing it for a while, and what a persona is told."""

from dataclasses import dataclass, replace

from bot.clock import Clock
from bot.judgements.routing import DISTRESS, Level
from bot.personas import Casts
from bot.prompts import render
from bot.scenes import Scenes
from bot.turns import Route, Turn


@dataclass
class Care:
    clock: Clock
    casts: Casts
    scenes: Scenes

    @property
    def help(self) -> str:
        return self.casts.library.distress_help

    def is_worried(self, turn: Turn) -> bool:
        """Whether this author was in distress a short while ago, in any room."""
        return self.scenes.worries.about(turn.said.author.id, self.clock.now())

    def reroute(self, turn: Turn, route: Route) -> Route:
        """Distress wins over every level. What would be rejected just after it is most likely more of the same."""
        if DISTRESS in route.intents:
            self.scenes.worries.add(turn.said, self.clock.now())
        elif route.level is not Level.MANIPULATION or not self.is_worried(turn):
            return route
        return replace(route, level=Level.SIMPLE, intents=(DISTRESS,))

    def guidance(self, turn: Turn) -> str:
        """No other room is told of it."""
        was_here = self.scenes.worries.about(turn.said.author.id, self.clock.now(), in_room=turn.room.id)
        is_due = was_here or DISTRESS in turn.intents
        return render("distress", is_now=DISTRESS in turn.intents, help=self.help) if is_due else ""

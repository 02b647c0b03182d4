"""What the terminal shows under each line: its route and, in a room, how warm the cast was."""

from bot.attention.heat import feel
from bot.events import Event
from bot.notifications import Notifier
from bot.personas import Casts
from bot.turns import Decision, Route, Verdict
from bot.turns.notifications import Decided, Routed
from bot.wording import say


class SmallPrint:
    def __init__(self, notifier: Notifier, casts: Casts, *, is_cautious: bool = False) -> None:
        self._is_cautious = is_cautious
        self._casts = casts
        self._watched = ""
        self._decisions: list[Decision] = []
        self._route: Route | None = None
        notifier.subscribe(Decided, self._note)
        notifier.subscribe(Routed, self._note)

    def watch(self, event: Event) -> None:
        self._watched, self._decisions, self._route = event.id, [], None

    def under(self, event: Event) -> str:
        """Of those who spoke, or else of the warmest. Empty for a line that the cast never saw."""
        cast = self._casts.at(event.room).personas
        decisions = [one for one in self._decisions if one.persona in cast]
        if not decisions:
            return ""
        speakers = [one for one in decisions if one.verdict is Verdict.SPEAK]
        shown = speakers or [max(decisions, key=lambda one: one.temperature)]
        if event.room.is_dm:  # every line is answered there, so heat decides nothing
            shown = []
        heat = [(cast[one.persona].name, one.temperature, feel(one.temperature)) for one in shown]
        return say(
            "common.small_print", route=self._route, is_silent=not speakers, heat=heat, is_cautious=self._is_cautious
        )

    def _note(self, news: Decided | Routed) -> None:
        if news.event.id != self._watched:
            return
        if isinstance(news, Routed):
            self._route = news.route
        else:
            self._decisions = list(news.decisions)

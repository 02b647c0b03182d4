"""One room's limits on unprompted speech, and on the calls that doubt may cost."""

import math
from bisect import bisect_right

from bot.clock import HOUR, MINUTE
from bot.settings import Settings
from bot.store.choices import Pace

# In a slow room, time stands in for lines: sooner for a question that people have left unanswered.
SECONDS_A_LINE, SECONDS_A_LINE_IF_OVERDUE = 2 * MINUTE, 30
# How much more often than the operator's settings say. The calls that an hour may cost stay as they are.
RATES: dict[Pace | None, float] = {"quiet": 1 / 3, None: 1, "lively": 2}


class Pacing:
    __slots__ = ("_follow_up_calls", "_gate_calls", "_lines_since", "_name_calls", "_settings", "_spoke_at", "pace")

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.pace: Pace | None = None
        self._gate_calls: list[float] = []
        self._name_calls: list[float] = []
        self._follow_up_calls = 0  # since the cast's last post
        self._spoke_at = -math.inf
        self._lines_since = math.inf

    def objection(self, now: float, *, is_overdue: bool = False) -> str | None:
        """Why nobody may speak unprompted now, if so."""
        limits, waited = self._settings, now - self._spoke_at
        rate, note = RATES[self.pace], f", and this server's pacing is {self.pace}" if self.pace else ""
        if waited * rate < limits.unprompted_gap_seconds:
            return "somebody spoke unprompted only a short while ago" + note
        lines = max(self._lines_since, waited / (SECONDS_A_LINE_IF_OVERDUE if is_overdue else SECONDS_A_LINE))
        if not limits.unprompted_share or (lines + 1) * limits.unprompted_share * rate < 1:
            return "the cast has had its share of the conversation for now" + note
        return (
            None
            if self._has_room(self._gate_calls, now)
            else "the model has been asked who should join in as often as an hour allows"
        )

    def may_ask_of_follow_up(self) -> bool:
        return self._follow_up_calls < self._settings.follow_up_gate_calls

    def may_ask_of_name(self, now: float) -> bool:
        return self._has_room(self._name_calls, now)

    def count_line(self) -> None:
        self._lines_since += 1

    def count_gate_call(self, now: float) -> None:
        self._gate_calls = _with_call(self._gate_calls, now)

    def count_name_call(self, now: float) -> None:
        self._name_calls = _with_call(self._name_calls, now)

    def count_follow_up_call(self) -> None:
        self._follow_up_calls += 1

    def count_post(self) -> None:
        self._follow_up_calls = 0

    def count_unprompted_post(self, now: float) -> None:
        self._spoke_at, self._lines_since = now, 0

    def _has_room(self, calls: list[float], now: float) -> bool:
        return len(calls) - bisect_right(calls, now - HOUR) < self._settings.gate_calls_per_hour


def _with_call(calls: list[float], now: float) -> list[float]:
    return [*(at for at in calls if now - at < HOUR), now]

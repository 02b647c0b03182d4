"""One room's limits on unprompted speech. Heat cannot set them: in a busy room it only climbs."""

import math
from bisect import bisect_right

from bot.clock import HOUR
from bot.settings import Settings


class Pacing:
    __slots__ = ("_gate_calls", "_lines_since", "_settings", "_spoke_at")

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._gate_calls: list[float] = []
        self._spoke_at = -math.inf
        self._lines_since = math.inf

    def objection(self, now: float) -> str | None:
        """Why nobody may speak unprompted now, if so."""
        limits = self._settings
        if now - self._spoke_at < limits.unprompted_gap_seconds:
            return "somebody spoke unprompted only a short while ago"
        if not limits.unprompted_share or (self._lines_since + 1) * limits.unprompted_share < 1:
            return "the cast has had its share of the lines"
        if len(self._gate_calls) - bisect_right(self._gate_calls, now - HOUR) >= limits.gate_calls_per_hour:
            return "this hour's gate calls are used up"
        return None

    def count_line(self) -> None:
        self._lines_since += 1

    def count_gate_call(self, now: float) -> None:
        self._gate_calls = [*(at for at in self._gate_calls if now - at < HOUR), now]

    def count_unprompted_post(self, now: float) -> None:
        self._spoke_at, self._lines_since = now, 0

"""Waiting for somebody who keeps editing, since each fresh start of an answer costs its calls again."""

from collections.abc import Sequence

from cachetools import FIFOCache

from bot.events import Event

REMEMBERED = 2000
HOLD_SECONDS = (0, 0, 3, 6, 12, 24)  # by the number of edits; one is usually a typo, and the last


class Edits:
    def __init__(self) -> None:
        self._counts: FIFOCache[str, int] = FIFOCache(REMEMBERED)

    def count(self, event: Event) -> None:
        self._counts[event.id] = self._counts.get(event.id, 0) + 1

    def hold(self, fragments: Sequence[Event]) -> float:
        return HOLD_SECONDS[min(sum(self._counts.get(one.id, 0) for one in fragments), len(HOLD_SECONDS) - 1)]

"""How much one account, token or stranger may ask for in a minute."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from cachetools import TTLCache

from bot.clock import MINUTE
from bot.dashboard.denial import DeniedError

Kind = Literal["looks", "changes", "strangers", "events", "seconds"]

PER_MINUTE: dict[Kind, float] = {
    "looks": 1800,  # a busy Live page looks 400 times
    "changes": 240,
    "strangers": 240,
    "events": 60,  # for each server. Discord lets a bot post about that often in a channel
    "seconds": 10,  # of drawing pages, while the bot's loop waits. A busy Live page takes about four
}
CAPACITY = 20_000


class Rates:
    def __init__(self) -> None:
        self._used: TTLCache[str, dict[Kind, float]] = TTLCache(CAPACITY, MINUTE)

    def count(self, kind: Kind, asker: str) -> None:
        self._checked(kind, asker)[kind] += 1

    @contextmanager
    def timing(self, asker: str) -> Iterator[None]:
        used, began = self._checked("seconds", asker), time.thread_time()
        yield
        used["seconds"] += time.thread_time() - began

    def _checked(self, kind: Kind, asker: str) -> dict[Kind, float]:
        """What they have used in their minute. Raises DeniedError if they have none of that kind left."""
        used = self._used.setdefault(asker, defaultdict(float))
        if used[kind] >= PER_MINUTE[kind]:
            raise DeniedError(429, "dashboard.too_often")
        return used

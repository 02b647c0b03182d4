"""How often one account, token or stranger may ask."""

from collections.abc import Iterator
from itertools import count
from typing import Literal

from cachetools import TTLCache

from bot.clock import MINUTE
from bot.dashboard.denial import DeniedError

Kind = Literal["looks", "changes", "strangers", "events"]

PER_MINUTE: dict[Kind, int] = {"looks": 1800, "changes": 240, "strangers": 240}  # a busy Live page looks 400 times
PER_MINUTE["events"] = 60  # for each server. Discord lets a bot post about that often in a channel
CAPACITY = 20_000


class Rates:
    def __init__(self) -> None:
        self._counts: TTLCache[tuple[Kind, str], Iterator[int]] = TTLCache(CAPACITY, MINUTE)

    def count(self, kind: Kind, asker: str) -> None:
        if next(self._counts.setdefault((kind, asker), count(1))) > PER_MINUTE[kind]:
            raise DeniedError(429, "dashboard.too_often")

"""Who has lately seemed to be in danger. It holds no words, and lives in memory only."""

from collections import deque
from collections.abc import Collection
from typing import NamedTuple

from bot.clock import HOUR
from bot.events import Event

WORRY_SECONDS = 2 * HOUR
MAX_WORRIES = 1000


class _Worry(NamedTuple):
    event: str
    account: str
    room: str
    at: float


class Worries:
    def __init__(self) -> None:
        self._all: deque[_Worry] = deque(maxlen=MAX_WORRIES)

    def add(self, event: Event, now: float) -> None:
        self._all.append(_Worry(event.id, event.author.id, event.room.id, now))

    def about(self, account: str, now: float, *, in_room: str | None = None) -> bool:
        while self._all and now - self._all[0].at >= WORRY_SECONDS:
            self._all.popleft()
        return any(one.account == account and in_room in (None, one.room) for one in self._all)

    def forget(self, *, events: Collection[str] = (), account: str | None = None) -> None:
        kept = (one for one in self._all if one.event not in events and one.account != account)
        self._all = deque(kept, MAX_WORRIES)

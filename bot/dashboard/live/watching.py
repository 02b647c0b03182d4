"""Waking the pages that watch a room. While none does, nothing listens to the engine."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from bot.dashboard.denial import DeniedError
from bot.notifications import Notification, Notifier

MOST_PER_ACCOUNT = 5  # a browser has six connections to a host, and a page needs one to fetch with


class Watchers:
    def __init__(self, notifiers: Sequence[Notifier]) -> None:
        self._closed = asyncio.Event()
        self._notifiers = notifiers
        self._flags: dict[str, set[asyncio.Event]] = {}  # by room
        self._accounts = Counter[str]()
        self._subscriptions: list[Callable[[], None]] = []

    @property
    def is_closed(self) -> bool:
        return self._closed.is_set()

    async def rest(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._closed.wait(), seconds)

    @contextmanager
    def watch(self, room_id: str, account: str) -> Iterator[asyncio.Event]:
        """A flag that each change sets. It is no queue, so nothing piles up behind a slow browser."""
        if self._accounts[account] >= MOST_PER_ACCOUNT:
            raise DeniedError(429, "live.too_many", most=MOST_PER_ACCOUNT)
        if not self._flags:
            self._subscriptions = [one.subscribe(Notification, self._wake) for one in self._notifiers]
        self._accounts[account] += 1
        self._flags.setdefault(room_id, set()).add(flag := asyncio.Event())
        try:
            yield flag
        finally:
            self._accounts -= Counter([account])
            self._flags[room_id].remove(flag)
            if not self._flags[room_id]:
                del self._flags[room_id]
            while self._subscriptions and not self._flags:
                self._subscriptions.pop()()

    def close(self) -> None:
        """Call before the server stops, since that waits for open responses."""
        self._closed.set()
        self._wake(Notification())

    def _wake(self, notification: Notification) -> None:
        """One that names no room, such as an erasure, may concern any."""
        event = getattr(notification, "event", None)
        room_id = event.room.id if event else getattr(notification, "room", None)
        for flags in [self._flags.get(room_id, ())] if isinstance(room_id, str) else self._flags.values():
            for flag in flags:
                flag.set()

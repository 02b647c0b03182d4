"""Answers from Discord that no event keeps up to date."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from time import monotonic
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

CAPACITY = 2000


class Lookups(Generic[K, V]):
    """Those who ask at the same time share one request. A failure is not kept."""

    def __init__(self, fetch: Callable[[K], Coroutine[Any, Any, V]]) -> None:
        self._fetch = fetch
        self._known = LRUCache[K, tuple[float, asyncio.Task[V]]](CAPACITY)

    async def get(self, key: K, max_age: float) -> V:
        asked_at, task = self._known.get(key) or (0.0, None)
        if not task or (task.done() and (_has_failed(task) or monotonic() - asked_at >= max_age)):
            task = asyncio.create_task(self._fetch(key))
            task.add_done_callback(_has_failed)  # or asyncio would log a failure that nobody stayed for
            self._known[key] = (monotonic(), task)
        return await asyncio.shield(task)


def _has_failed(task: asyncio.Task[Any]) -> bool:
    return task.cancelled() or task.exception() is not None

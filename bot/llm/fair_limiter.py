"""The bound on calls in flight. Those who wait are served a server at a time, people before optional work."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.clock import Clock, deadline
from bot.llm.errors import NotAskedError
from bot.llm.messages import Tag

LONGEST_WAIT = 60
MAX_WAITING, MAX_WAITING_PER_SERVER = 4096, 512

_Queues = dict[str, deque[asyncio.Future[None]]]  # by server; the first is served next


class FairLimiter:
    def __init__(self, count: int, clock: Clock, longest_wait: float = LONGEST_WAIT) -> None:
        self._longest_wait = longest_wait
        self._count = count
        self._clock = clock
        self._busy = 0
        self._waiting = 0
        self._queues: dict[bool, _Queues] = {False: {}, True: {}}  # by whether the work is optional

    @asynccontextmanager
    async def one_for(self, tag: Tag) -> AsyncIterator[None]:
        """Raise NotAskedError if too many are waiting, or none comes free in time."""
        if self._has_room(tag.is_optional):
            self._busy += 1
        else:
            await self._wait(tag)
        try:
            yield
        finally:
            self._release()

    def _has_room(self, is_optional: bool) -> bool:
        """Optional work leaves half of the room free, so that nobody who asks has to wait for it to end."""
        return self._busy < ((self._count + 1) // 2 if is_optional else self._count)

    async def _wait(self, tag: Tag) -> None:
        queues = self._queues[tag.is_optional]
        most = MAX_WAITING // 2 if tag.is_optional else MAX_WAITING
        if self._waiting >= most or len(queues.get(tag.server, ())) >= MAX_WAITING_PER_SERVER:
            raise NotAskedError("too many calls are waiting")
        queue, granted = queues.setdefault(tag.server, deque()), asyncio.Future[None]()
        queue.append(granted)
        self._waiting += 1
        try:
            async with deadline(self._clock, self._clock.now() + self._longest_wait):
                await asyncio.shield(granted)
        except BaseException as error:
            if granted.done():  # at the very moment that it gave up
                self._release()
            else:
                queue.remove(granted)
                if not queue:
                    del queues[tag.server]
            if isinstance(error, TimeoutError):
                raise NotAskedError(f"no call ended within {self._longest_wait} s to make room") from None
            raise
        finally:
            self._waiting -= 1

    def _release(self) -> None:
        self._busy -= 1
        for is_optional, queues in self._queues.items():
            if queues and self._has_room(is_optional):
                queue = queues.pop(server := next(iter(queues)))
                queue.popleft().set_result(None)
                self._busy += 1
                if queue:
                    queues[server] = queue
                return

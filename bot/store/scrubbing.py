"""Writing deletions through to SQLite's file and emptying its log, both of which hold the old pages until then."""

import asyncio
import sqlite3
from contextlib import closing

BUSY_SECONDS = 0.02  # writers are held up for as long as a checkpoint waits for readers
PATIENCE_SECONDS = 1


class Scrubber:
    """A long reader, such as a backup, needs the old pages. Scrubbing then goes on trying until it has ended."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._is_wanted = self._is_closed = False
        self._task: asyncio.Task[None] | None = None

    async def scrub(self) -> None:
        self._is_wanted = True
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._keep_trying())
        await asyncio.wait([self._task], timeout=PATIENCE_SECONDS)

    async def close(self) -> None:
        self._is_closed = True
        if self._task:
            await self._task

    async def _keep_trying(self) -> None:
        rest = BUSY_SECONDS
        while self._is_wanted and not self._is_closed:
            self._is_wanted = False
            if not await asyncio.to_thread(self._checkpoint):
                self._is_wanted = True
                await asyncio.sleep(rest := min(1.5 * rest, PATIENCE_SECONDS))

    def _checkpoint(self) -> bool:
        try:
            with closing(sqlite3.connect(self._file, timeout=BUSY_SECONDS)) as connection:
                is_busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        except sqlite3.OperationalError:  # as when the disk is full
            return False
        return not is_busy

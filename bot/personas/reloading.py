"""Keeping the casts in step with the files that the operator edits."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import structlog

from bot.personas.cast import Casts
from bot.personas.library import library_paths, reread_library
from bot.settings import Settings

log = structlog.get_logger()

LOOK_SECONDS = 1.0

Stamps = dict[Path, tuple[int, ...]]


@asynccontextmanager
async def reloading(settings: Settings, casts: Casts) -> AsyncIterator[None]:
    """While this is open, a saved file takes effect. A broken one is logged, and its last good version stays."""
    task = asyncio.create_task(_follow(settings, casts))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


class Reloader:
    def __init__(self, settings: Settings, casts: Casts) -> None:
        self._settings = settings
        self._casts = casts
        self._stamps: Stamps | None = None
        self._problems: list[str] = []

    async def look(self) -> None:
        """Reload if any file has changed. The first look always reads, to catch a save made during start-up."""
        stamps = await asyncio.to_thread(_stamps, self._settings)
        if stamps == self._stamps:
            return
        saved = [str(path) for path, _ in stamps.items() - (self._stamps or {}).items()]
        self._stamps = stamps
        library, problems = await asyncio.to_thread(reread_library, self._settings, self._casts.library)
        for problem in problems:
            if problem not in self._problems or any(path in problem for path in saved):
                log.warning("library.kept_last_good", problem=problem)
        self._problems = problems
        if library != self._casts.library:
            self._casts.replace(library)
            log.info("library.reloaded", personas=[persona.name for persona in library.personas])


async def _follow(settings: Settings, casts: Casts) -> None:
    """Polls, since a linked file, a network drive and a folder that does not exist yet send no events."""
    log.info("library.polling", seconds=LOOK_SECONDS)
    reloader = Reloader(settings, casts)
    while True:
        try:
            await reloader.look()
        except Exception:
            log.exception("library.reload_failed")
        await asyncio.sleep(LOOK_SECONDS)


def _stamps(settings: Settings) -> Stamps:
    stamps: Stamps = {}
    for path in library_paths(settings):
        with suppress(OSError):  # gone since it was listed
            status = path.stat()
            stamps[path] = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode)
    return stamps

"""Keeping the casts in step with the files that the operator edits."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path

import structlog
from watchfiles import awatch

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
    reloader = Reloader(settings, casts)
    async with aclosing(_moments_to_look(settings.personas_dir)) as moments:
        async for _ in moments:
            try:
                await reloader.look()
            except Exception:
                log.exception("library.reload_failed")


async def _moments_to_look(folder: Path) -> AsyncGenerator[None]:
    """Each change in the folder, and a steady beat for what sends no event: a linked file, a network drive.

    DATA_DIR is left to the beat, because it may not exist yet and a watch on it would wake at every database write.
    """
    changes = awatch(
        folder,
        watch_filter=None,  # filtered events would put off the beat
        recursive=False,
        debounce=1000,
        step=100,  # the quiet that ends a save made in several steps
        rust_timeout=round(LOOK_SECONDS * 1000),
        yield_on_timeout=True,
    )
    try:
        async with aclosing(changes):
            async for _ in changes:
                yield
    except Exception as error:
        log.info("library.polling", reason=repr(error))
    while True:
        yield
        await asyncio.sleep(LOOK_SECONDS)


def _stamps(settings: Settings) -> Stamps:
    stamps: Stamps = {}
    for path in library_paths(settings):
        with suppress(OSError):  # gone since it was listed
            status = path.stat()
            stamps[path] = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode)
    return stamps

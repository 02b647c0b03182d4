"""Keeping a second bot off one SQLite file, where it would answer everything twice."""

import glob
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from bot.errors import ConfigError
from bot.settings import Settings
from bot.store.engines import locate

LOOK_SECONDS = 1  # another process that is starting holds the lock of all shards for a moment


@contextmanager
def running_alone(settings: Settings) -> Iterator[None]:
    """Processes with different shards may share the file. The system lets go of the lock however a process ends."""
    address = locate(settings.database_address, settings.data_dir)
    file = Path(address.database or "").resolve()
    with ExitStack() as locks:
        try:
            if address.drivername == "sqlite":
                _claim(file, set(settings.shard_ids), locks)
        except Timeout:
            raise ConfigError(
                f"Hearthside is already running on {file}, so stop that one or give this one another DATA_DIR."
            ) from None
        except OSError as error:
            raise ConfigError(f"{file} cannot be made ({error.strerror}). Set DATA_DIR to a folder.") from None
        yield


def _claim(file: Path, shards: set[int], locks: ExitStack) -> None:
    """With none named it is all of them, however many. Each side locks before it looks, so one sees the other."""
    every_shard = FileLock(f"{file}-all.lock", timeout=LOOK_SECONDS)
    if shards:
        for shard in shards:
            locks.enter_context(FileLock(f"{file}-{shard}.lock", blocking=False))
        with every_shard:
            return
    locks.enter_context(every_shard)
    for path in file.parent.glob(f"{glob.escape(file.name)}-[0-9]*.lock"):
        locks.enter_context(FileLock(path, blocking=False))

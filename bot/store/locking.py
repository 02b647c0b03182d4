"""Keeping a second bot off one SQLite file, where it would answer everything twice."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from bot.errors import ConfigError
from bot.settings import Settings
from bot.store.engines import locate


@contextmanager
def running_alone(settings: Settings) -> Iterator[None]:
    """Processes with different shards may share the file. The system lets go of the lock however a process ends."""
    address = locate(settings.database_address, settings.data_dir)
    file = Path(address.database or "").resolve()
    with ExitStack() as locks:
        for shard in (
            set(settings.shard_ids or range(settings.shard_count or 1)) if address.drivername == "sqlite" else ()
        ):
            try:
                locks.enter_context(FileLock(f"{file}-{shard}.lock", blocking=False))
            except Timeout:
                raise ConfigError(
                    f"Hearthside is already running on {file}, so stop that one or give this one another DATA_DIR."
                ) from None
            except OSError as error:
                raise ConfigError(f"{file} cannot be made ({error.strerror}). Set DATA_DIR to a folder.") from None
        yield

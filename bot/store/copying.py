"""Copying a whole SQLite database: to a file, or into PostgreSQL."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import Table, func, insert, literal, select, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.errors import ConfigError
from bot.store import tables
from bot.store.database import Database

PAGE = 2000


def back_up(source: Path, target: Path) -> None:
    """Copy it as it is at one moment, while others go on writing, and without migrating it."""
    try:
        target.touch(0o600, exist_ok=False)
    except FileExistsError:
        raise ConfigError(f"{target} exists already, and a backup overwrites nothing. Name another file.") from None
    except OSError as error:
        raise ConfigError(f"{target} cannot be written ({error.strerror}). Name another file.") from None
    try:
        with closing(sqlite3.connect(source)) as connection:
            connection.execute("VACUUM INTO ?", [str(target.absolute())])
    except BaseException as error:
        target.unlink()  # half a backup would pass for a whole one
        if isinstance(error, sqlite3.Error):
            raise ConfigError(f"{source} could not be backed up to {target}: {error}.") from None
        raise


async def copy_all(sqlite: Database, postgres: Database) -> dict[str, int]:
    """All or nothing. Return how many rows each table has."""
    try:
        return await _copy_all(sqlite, postgres)
    except DBAPIError as error:
        raise ConfigError(f"The copy failed, and nothing was kept: {error.orig}") from None


async def _copy_all(sqlite: Database, postgres: Database) -> dict[str, int]:
    async with sqlite.engine.connect() as source, postgres.transaction() as target:
        await source.exec_driver_sql("BEGIN")  # so that every table is read as of the same moment
        for table in tables.metadata.sorted_tables:
            if await _count(target, table):
                raise ConfigError(f"That database is in use: its table {table.name} has rows. Name an empty one.")
        counts = {table.name: await _copy(source, target, table) for table in tables.metadata.sorted_tables}
        # Not from the highest id: that record may have been erased, and watermarks still point at it.
        for name, last in await source.execute(text("SELECT name, seq FROM sqlite_sequence WHERE seq > 0")):
            await target.execute(select(func.setval(func.pg_get_serial_sequence(name, "id"), literal(last))))
        return counts


async def _copy(source: AsyncConnection, target: AsyncConnection, table: Table) -> int:
    async with source.stream(select(table)) as rows:
        async for page in rows.partitions(PAGE):
            await target.execute(insert(table), [row._asdict() for row in page])
    expected, copied = await _count(source, table), await _count(target, table)
    if copied != expected:
        raise ConfigError(f"Only {copied} of the {expected} rows of {table.name} arrived, so nothing was kept.")
    return copied


async def _count(connection: AsyncConnection, table: Table) -> int:
    return (await connection.execute(select(func.count()).select_from(table))).scalar_one()

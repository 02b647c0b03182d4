"""From DATABASE_URL to an engine, for SQLite or PostgreSQL."""

import asyncio
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Executable, Row, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from bot.errors import ConfigError

Rows = Sequence[Row[*tuple[Any, ...]]]

CONNECT_SECONDS = 10
OLDEST_SQLITE = (3, 35)  # for RETURNING

_PRAGMAS = ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON")


def locate(url: str | None, data_dir: Path) -> URL:
    """Its `drivername` is "sqlite" or "postgresql". By default it is the SQLite file in `data_dir`."""
    if not url:
        return URL.create("sqlite", database=str(data_dir / "hearthside.db"))
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        address = URL.create("unknown")
    if address.get_backend_name() == "sqlite":
        return address.set(drivername="sqlite")
    # After a second @, part of the password would be taken for the host, and be shown in errors.
    if address.get_backend_name() in ("postgres", "postgresql") and url.count("@") <= 1:
        return address.set(drivername="postgresql")
    raise ConfigError(
        "DATABASE_URL should look like postgresql://user:password@host/name (write an @ in the password as %40) "
        "or sqlite:///path/to/hearthside.db. Correct it or leave it empty."
    )


def describe(address: URL) -> str:
    """Never with the password, which may also be in the query."""
    return str(address.database if address.drivername == "sqlite" else address.set(query={}))


def make_engine(address: URL) -> AsyncEngine:
    if address.drivername == "sqlite":
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise ConfigError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and Hearthside needs "
                f"{'.'.join(map(str, OLDEST_SQLITE))} or newer. Use the Python that `uv python install` fetches."
            )
        engine = create_async_engine(address.set(drivername="sqlite+aiosqlite"), hide_parameters=True)
        event.listen(engine.sync_engine, "connect", _set_pragmas)
        return engine
    if not find_spec("asyncpg"):
        raise ConfigError(
            "PostgreSQL needs the postgres extra. "
            'Run `uv sync --extra postgres` or `pip install ".[postgres]"` in Hearthside\'s source.'
        )
    engine = create_async_engine(
        "postgresql+asyncpg://",
        # Handed over whole, since asyncpg understands libpq's options, such as sslmode, only there.
        connect_args={"dsn": address.render_as_string(hide_password=False), "timeout": CONNECT_SECONDS},
        isolation_level="READ COMMITTED",  # a writer must see what was committed while it waited for its turn
        pool_pre_ping=True,  # the server may have restarted
        hide_parameters=True,
    )
    event.listen(engine.sync_engine, "connect", _use_plain_numbers)
    return engine


class SqliteReader:
    """A query takes one trip to a thread here, and five through the async driver. A reply waits for about ten."""

    def __init__(self, address: URL) -> None:
        self._engine = create_engine(address.set(drivername="sqlite"), hide_parameters=True)
        event.listen(self._engine, "connect", _set_pragmas)
        self._threads = ThreadPoolExecutor(2, "sqlite")

    async def read(self, query: Executable) -> Rows:
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._fetch, query)

    def close(self) -> None:
        self._threads.shutdown()
        self._engine.dispose()

    def _fetch(self, query: Executable) -> Rows:
        with self._engine.connect() as connection:
            return connection.execute(query).all()


def _use_plain_numbers(connection: Any, _record: object) -> None:
    """As SQLite does. A sum of big integers would otherwise be a Decimal, which cannot be multiplied by a float."""

    def decode(number: str) -> float:
        return float(number) if "." in number else int(number)

    connection.run_async(lambda raw: raw.set_type_codec("numeric", schema="pg_catalog", encoder=str, decoder=decode))


def _set_pragmas(connection: Any, _record: object) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")

"""Opening the database, and bringing its schema up to date."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Executable, Row, Table, event, inspect, make_url, text
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from bot.errors import ConfigError

MIGRATIONS = Path(__file__).parent / "migrations"

_PRAGMAS = ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON")


class Database:
    def __init__(self, engine: AsyncEngine) -> None:
        self.engine = engine
        self.closing = AsyncExitStack()  # for background work that must end before the connections do
        # SQLite has one writer. Waiting here is first come, first served; waiting on its file lock is not.
        self._writer: AbstractAsyncContextManager[object] = (
            asyncio.Lock() if engine.dialect.name == "sqlite" else nullcontext()
        )

    async def read(self, query: Executable) -> Sequence[Row[*tuple[Any, ...]]]:
        async def fetch() -> Sequence[Row[*tuple[Any, ...]]]:
            async with self.engine.connect() as connection:
                return (await connection.execute(query)).all()

        return await asyncio.shield(fetch())  # turns are often cancelled, and a cancelled query costs its connection

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[AsyncConnection]:
        async with self._writer, self.engine.begin() as connection:
            yield connection

    async def write(self, statement: Executable) -> int:
        """Return how many rows it changed."""
        async with self.transaction() as connection:
            return (await connection.execute(statement)).rowcount

    async def scrub(self) -> None:
        """Write deletions through to the file and empty SQLite's log, both of which hold the old pages until then."""
        if self.engine.dialect.name == "sqlite":
            await self.read(text("PRAGMA wal_checkpoint(TRUNCATE)"))

    async def upsert(
        self, table: Table, row: Mapping[str, Any], *, add: Sequence[str] = (), keep: Sequence[str] = ()
    ) -> None:
        """Insert the row or, where its key is taken, overwrite it. Columns in `add` are summed, and in `keep` left."""
        statement = sqlite.insert(table).values(row)
        changes = {
            name: table.c[name] + value if name in add else value for name, value in row.items() if name not in keep
        }
        await self.write(statement.on_conflict_do_update(index_elements=table.primary_key, set_=changes))


@asynccontextmanager
async def open_database(url: str | None, data_dir: Path) -> AsyncIterator[Database]:
    """Open `url`, or by default the SQLite file in `data_dir`."""
    address = _address(url, data_dir)
    _make(data_dir)
    engine = create_async_engine(address, hide_parameters=True)
    event.listen(engine.sync_engine, "connect", _set_pragmas)
    try:
        try:
            async with engine.begin() as connection:
                await connection.run_sync(_migrate)
        except DBAPIError as error:
            raise ConfigError(
                f"The database {address.database} cannot be opened: {error.orig}. Check DATA_DIR and DATABASE_URL."
            ) from None
        database = Database(engine)
        async with database.closing:
            yield database
    finally:
        await engine.dispose()


def _make(data_dir: Path) -> None:
    try:
        data_dir.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"{data_dir} cannot be made ({error.strerror}). Set DATA_DIR to a folder.") from None


def _address(url: str | None, data_dir: Path) -> URL:
    try:
        address = make_url(url) if url else URL.create("sqlite", database=str(data_dir / "hearthside.db"))
    except (ArgumentError, ValueError):
        address = None
    if not address or address.get_backend_name() != "sqlite":
        raise ConfigError(
            "DATABASE_URL should look like sqlite:///path/to/hearthside.db. Correct it or leave it empty."
        )
    return address.set(drivername="sqlite+aiosqlite")


def _set_pragmas(connection: Any, _record: object) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _migrate(connection: Connection) -> None:
    revisions = sorted(path.name.split("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
    # Python's driver would commit each CREATE by itself, and a crash could then leave half a schema.
    connection.exec_driver_sql("BEGIN IMMEDIATE")
    versioned = inspect(connection).has_table("alembic_version")
    current = connection.scalar(text("SELECT version_num FROM alembic_version")) if versioned else None
    if current == revisions[-1]:
        return
    if current and current not in revisions:
        raise ConfigError("The database was written by a newer Hearthside. Upgrade Hearthside, or restore a backup.")

    from alembic import command, config  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, "head")

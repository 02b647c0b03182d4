"""Opening the database, and bringing its schema up to date."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

import structlog
from sqlalchemy import URL, Connection, Executable, Table, inspect, select, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError, InternalError, OperationalError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from bot.errors import ConfigError
from bot.store import tables
from bot.store.engines import Rows, SqliteReader, describe, locate, make_engine
from bot.store.scrubbing import Scrubber

log = structlog.get_logger()

MIGRATIONS = Path(__file__).parent / "migrations"
QUEUE_SECONDS = 60
STORE_FAILURES = (DBAPIError, TimeoutError)
_OUTAGES = (OperationalError, InternalError, TimeoutError, OSError)  # a read-only PostgreSQL gives an InternalError
_OUTAGE_STATES = ("08", "53", "57")  # PostgreSQL's classes: no connection, no resources, stopping or starting

Write = Callable[[AsyncConnection], Awaitable[object]]

# PostgreSQL gets one writer at a time too, across all processes. So ids are committed in order, which every watermark
# relies on; what a transaction has read cannot be erased under it; and nothing deadlocks. The timeout takes the turn
# back from a machine that vanished while holding it.
_TAKE_TURN = text("SELECT set_config('idle_in_transaction_session_timeout', '60s', true), pg_advisory_xact_lock(4348)")


def is_outage(error: Exception) -> bool:
    """Whether it is no fault of what was written, so that the same write may work later."""
    state = getattr(getattr(error, "orig", error), "sqlstate", None) or ""
    is_cut_off = isinstance(error, DBAPIError) and error.connection_invalidated
    return isinstance(error, _OUTAGES) or is_cut_off or state.startswith(_OUTAGE_STATES)


class HeldRows(Protocol):
    """Rows that a part keeps in memory for a while, since they are not worth a commit of their own."""

    async def write_along(self, connection: AsyncConnection) -> None:
        """Records are being stored in this transaction, which can take the rows too."""

    async def drop_erased(self) -> None:
        """Let go of the rows whose records have gone."""

    async def close(self) -> None:
        """Write what is left."""


class Database:
    def __init__(self, engine: AsyncEngine) -> None:
        self.engine = engine
        self.closing = AsyncExitStack()  # for background work that must end before the connections do
        self.held: list[HeldRows] = []
        self._is_sqlite = engine.dialect.name == "sqlite"
        self._writer = asyncio.Lock()  # waiting here is first come, first served, and holds no connection
        self._deferred: list[Write] = []
        self._is_flush_due = False
        self._upserts: dict[object, Executable] = {}
        self._reader = SqliteReader(engine.url) if self._is_sqlite else None
        if self._reader:
            self.closing.callback(self._reader.close)
        self._scrubber = Scrubber(engine.url.database or "")
        self.closing.push_async_callback(self._scrubber.close)
        self.is_new = False  # this process made it

    async def read(self, query: Executable) -> Rows:
        if self._reader:
            return await self._reader.read(query)

        async def fetch() -> Rows:
            async with self.engine.connect() as connection:
                return (await connection.execute(query)).all()

        return await asyncio.shield(fetch())  # turns are often cancelled, and a cancelled query costs its connection

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[AsyncConnection]:
        async with self._turn_to_write(), self._committing() as connection:
            yield connection

    def defer(self, write: Write) -> None:
        """Do this at the start of the next transaction, and so before any later erasure. It outlasts an outage."""
        self._deferred.append(write)

    def look_after(self, held: HeldRows) -> None:
        self.held.append(held)
        self.closing.push_async_callback(held.close)

    async def flush(self) -> None:
        """Commit what was deferred, unless that is in hand. What cannot be written now waits for the next commit."""
        if not self._deferred or self._is_flush_due:
            return
        self._is_flush_due = True
        try:
            async with AsyncExitStack() as stack:
                try:
                    await stack.enter_async_context(self._turn_to_write())
                finally:
                    self._is_flush_due = False
                if self._deferred:
                    await stack.enter_async_context(self._committing())
        except (*STORE_FAILURES, OSError) as error:
            log.warning("writes.postponed", count=len(self._deferred), cause=type(error).__name__)

    @asynccontextmanager
    async def _turn_to_write(self) -> AsyncIterator[None]:
        async with asyncio.timeout(QUEUE_SECONDS):  # or writes would pile up without end behind a locked file
            await self._writer.acquire()
        try:
            yield
        finally:
            self._writer.release()

    @asynccontextmanager
    async def _committing(self) -> AsyncIterator[AsyncConnection]:
        async with self.engine.connect() as connection:
            await self._begin(connection, carried := self._deferred.copy())
            yield connection
            del self._deferred[: len(carried)]  # first, since a commit goes through even if its task is cancelled
            try:
                await connection.commit()
            except Exception:
                self._deferred[:0] = carried
                raise

    async def _begin(self, connection: AsyncConnection, writes: Sequence[Write]) -> None:
        if not self._is_sqlite:
            await connection.execute(_TAKE_TURN)
        for write in writes:
            try:
                await write(connection)
            except Exception as error:  # one bad value must not fail every transaction from now on
                if is_outage(error):
                    raise
                log.exception("write.dropped")
                await connection.rollback()
                return await self._begin(connection, [other for other in writes if other is not write])
        return None

    async def write(self, statement: Executable) -> int:
        """Return how many rows it changed."""
        async with self.transaction() as connection:
            return (await connection.execute(statement)).rowcount

    async def scrub(self) -> None:
        """Leave nothing of what was deleted, in SQLite's files or among the writes that the process holds back."""
        if self._is_sqlite:
            await self._scrubber.scrub()
        for held in self.held:
            await held.drop_erased()

    async def is_empty(self) -> bool:
        return not await self.read(select(tables.records.c.id).limit(1))

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """One that can say what to do where a key is taken."""
        return sqlite.insert(table) if self._is_sqlite else postgresql.insert(table)

    async def upsert(
        self, table: Table, row: Mapping[str, Any], *, add: Sequence[str] = (), keep: Sequence[str] = ()
    ) -> None:
        """Insert the row or, where its key is taken, overwrite it. Columns in `add` are summed, and in `keep` left."""
        async with self.transaction() as connection:
            await connection.execute(self.upserting(table, tuple(row), tuple(add), tuple(keep)), row)

    def upserting(
        self, table: Table, columns: tuple[str, ...], add: tuple[str, ...] = (), keep: tuple[str, ...] = ()
    ) -> Executable:
        """The statement for `upsert`, which takes any number of rows."""
        if (key := (table, columns, add, keep)) not in self._upserts:
            statement = self.insert(table)
            new = {name: statement.excluded[name] for name in columns if name not in keep}
            changes = {name: table.c[name] + value if name in add else value for name, value in new.items()}
            self._upserts[key] = statement.on_conflict_do_update(index_elements=table.primary_key, set_=changes)
        return self._upserts[key]


@asynccontextmanager
async def open_database(url: str | None, data_dir: Path) -> AsyncIterator[Database]:
    """Open `url`, or by default the SQLite file in `data_dir`."""
    address = locate(url, data_dir)
    _make(data_dir)
    if address.drivername == "sqlite" and address.database not in (None, ":memory:"):
        with suppress(OSError):  # it is there already, or opening it will say what is wrong
            Path(str(address.database)).touch(0o600, exist_ok=False)  # noqa: ASYNC240
    engine = make_engine(address)
    database = Database(engine)
    try:
        try:
            async with database.transaction() as connection:
                database.is_new = await connection.run_sync(_migrate)
        except _failures(address) as error:
            cause = str(getattr(error, "orig", error)).rstrip(".") or "it did not answer"
            settings = "DATA_DIR and DATABASE_URL" if address.drivername == "sqlite" else "the address and the server"
            raise ConfigError(
                f"The database {describe(address)} cannot be opened: {cause}. Check {settings}."
            ) from None
        async with database.closing:
            database.closing.push_async_callback(database.flush)
            yield database
    finally:
        await engine.dispose()


def _failures(address: URL) -> tuple[type[Exception], ...]:
    if address.drivername == "sqlite":
        return (DBAPIError,)
    import asyncpg

    return DBAPIError, OSError, asyncpg.PostgresError, asyncpg.InterfaceError  # connecting raises them unwrapped


def _make(data_dir: Path) -> None:
    try:
        data_dir.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"{data_dir} cannot be made ({error.strerror}). Set DATA_DIR to a folder.") from None


def _migrate(connection: Connection) -> bool:
    """Return whether there was no schema before."""
    revisions = sorted(path.name.split("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
    if connection.dialect.name == "sqlite":
        # Python's driver would commit each CREATE by itself, and a crash could then leave half a schema.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    versioned = inspect(connection).has_table("alembic_version")
    current = connection.scalar(text("SELECT version_num FROM alembic_version")) if versioned else None
    if current == revisions[-1]:
        return False
    if current and current not in revisions:
        raise ConfigError("The database was written by a newer Hearthside. Upgrade Hearthside, or restore a backup.")

    from alembic import command, config  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, "head")
    log.info("database.migrated", was=current, now=revisions[-1])
    return current is None

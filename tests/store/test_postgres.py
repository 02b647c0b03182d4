"""What only PostgreSQL can get wrong. Each `Records` here has its own connections, as a process would."""

import asyncio
import socket
from contextlib import asynccontextmanager

import pytest
from sqlalchemy import delete, make_url, text
from structlog.testing import capture_logs

from bot.errors import ConfigError
from bot.store import Records, open_database, tables
from tests.store.postgres import needs_postgres, on_server
from tests.store.test_store import note

pytestmark = needs_postgres


@pytest.fixture
def process(database_url, tmp_path):
    @asynccontextmanager
    async def opened(url=database_url):
        async with open_database(url, tmp_path) as database:
            yield Records(database)

    return opened


async def until_done_or_blocked(task, records):
    waiting = text("SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
    while not task.done() and not await records.database.read(waiting):
        pass


async def test_processes_that_start_together_migrate_once(process):
    async def start():
        async with process() as records:
            return await records.find()

    with capture_logs() as logs:
        assert await asyncio.gather(start(), start(), start()) == [[], [], []]
    assert [line["event"] for line in logs] == ["database.migrated"]


async def test_no_id_is_seen_before_a_lower_one(process):
    async with process() as one, process() as other:
        async with one.database.transaction() as connection:
            await one.keep_in(connection, note("slow"))
            keeping = asyncio.create_task(other.keep(note("quick")))
            await until_done_or_blocked(keeping, one)
            assert await one.find() == []
        await keeping
        assert [record.text for record in await one.find()] == ["quick", "slow"]


async def test_nothing_is_derived_from_a_record_that_is_being_erased(process):
    async with process() as one, process() as other:
        (parent,) = await one.keep(note("line"))
        async with one.database.transaction() as connection:
            await connection.execute(delete(tables.records))
            deriving = asyncio.create_task(other.derive(note("fact"), parents=[parent.id]))
            await until_done_or_blocked(deriving, one)
        await deriving
        assert await one.find() == []


async def test_it_carries_on_after_the_server_drops_every_connection(process, database_url):
    name = make_url(database_url).database
    async with process() as records:
        await records.keep(note("before"))
        await on_server(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'")
        await records.keep(note("after"))
        assert len(await records.find()) == 2


async def test_the_address_may_be_written_as_hosting_services_give_it(process, database_url):
    async with process(database_url.replace("postgresql://", "postgres://") + "?sslmode=prefer") as records:
        assert await records.find() == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"password": "hunter2/@"}, "password authentication failed"),
        ({"password": "hunter2", "query": {"password": "hunter2"}}, "password authentication failed"),
        ({"database": "missing"}, "does not exist"),
        ({"query": {"sslmode": "sometimes"}}, "sslmode"),
        ({"host": "127.0.0.1", "port": "closed"}, "Connect call failed"),
    ],
)
async def test_a_refusal_is_explained_without_the_password(process, database_url, change, cause):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = make_url(database_url).set(**change | ({"port": closed.getsockname()[1]} if "port" in change else {}))
        with pytest.raises(ConfigError, match=cause) as refusal:
            async with process(address.render_as_string(hide_password=False)):
                pass
    assert "hunter2" not in str(refusal.value) and address.password not in str(refusal.value)

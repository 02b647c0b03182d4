import asyncio
import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.store import Records, open_database, tables
from tests.store.postgres import needs_postgres
from tests.store.snapshot import SCHEMAS, restore
from tests.store.test_store import note


@pytest.fixture
def data_dir(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.cli.startup.configure_logs", lambda *_, **__: None)  # it would outlive the test
    restore(max(SCHEMAS.glob("*.sql")), tmp_path / "data")
    return tmp_path / "data"


async def db(*arguments):
    return await asyncio.to_thread(CliRunner().invoke, app, ["db", *map(str, arguments)])


async def rows(url, data_dir):
    async with open_database(url, data_dir) as database:
        return {
            name: sorted(map(repr, await database.read(one.select()))) for name, one in tables.metadata.tables.items()
        }


async def test_a_backup_holds_all_that_is_committed_while_the_bot_is_writing(data_dir, tmp_path):
    async with open_database(None, data_dir) as database:
        await Records(database).keep(note("still only in the write-ahead log"))
        async with database.transaction() as connection:
            await Records(database).keep_in(connection, note("never committed"))
            result = await db("backup", tmp_path / "hearthside.db")
            await connection.rollback()
    assert result.exit_code == 0 and "secret.key is not in it" in result.output
    assert await rows(None, tmp_path) == await rows(None, data_dir)


async def test_a_backup_overwrites_nothing(data_dir, tmp_path):
    (diary := tmp_path / "diary").write_text("mine")
    result = await db("backup", diary)
    assert result.exit_code == 1 and "exists already" in result.output and diary.read_text() == "mine"


async def test_a_failed_backup_leaves_no_file(data_dir):
    (data_dir / "hearthside.db").write_text("no database " * 100)
    assert "could not be backed up" in (await db("backup")).output
    assert list(data_dir.glob("backup*")) == []


async def test_a_backup_of_postgres_is_left_to_pg_dump(data_dir, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://me:hunter2@127.0.0.1/db")
    result = await db("backup")
    assert result.exit_code == 1 and "pg_dump" in result.output and "hunter2" not in result.output


@needs_postgres
async def test_a_copy_has_every_row_reuses_no_id_and_is_not_made_twice(data_dir, database_url):
    async with open_database(None, data_dir) as database:
        (erased,) = await Records(database).keep(note("the newest"))
        await Records(database).erase(tables.records.c.id == erased.id)
    assert (await db("copy", database_url)).exit_code == 0
    assert "in use" in (await db("copy", database_url)).output
    assert await rows(database_url, data_dir) == await rows(None, data_dir)
    async with open_database(database_url, data_dir) as database:
        assert (await Records(database).keep(note("next")))[0].id == erased.id + 1


@needs_postgres
async def test_a_copy_that_fails_late_leaves_nothing(data_dir, database_url):
    with closing(sqlite3.connect(data_dir / "hearthside.db")) as connection, connection:
        connection.execute("INSERT INTO vectors (record, model, vector) VALUES (987654, 'of no record', x'00')")
    assert "nothing was kept" in (await db("copy", database_url)).output
    assert not any((await rows(database_url, data_dir)).values())

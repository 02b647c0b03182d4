"""The files in the data folder."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from bot.errors import ConfigError
from bot.store import Records, open_database, where
from bot.store.locking import running_alone
from tests.store.postgres import stored_bytes
from tests.store.test_store import note


async def test_a_second_run_is_refused_though_the_database_still_opens(settings):
    with running_alone(settings):
        with pytest.raises(ConfigError, match="already running"), running_alone(settings):
            pass
        with running_alone(settings.model_copy(update={"shard_ids": (1,)})):
            async with open_database(None, settings.data_dir) as database:
                assert await database.is_empty()
    with running_alone(settings):
        pass


def test_a_run_of_all_the_shards_shuts_out_a_run_of_one(settings):
    whole = settings.model_copy(update={"shard_count": 2})
    part = whole.model_copy(update={"shard_ids": (1,)})
    with running_alone(whole), pytest.raises(ConfigError, match="already running"), running_alone(part):
        pass


async def test_an_old_sqlite_library_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    with pytest.raises(ConfigError, match=r"SQLite 3\.31\.1.*needs 3\.35"):
        async with open_database(None, tmp_path):
            pass


async def test_what_is_deleted_during_a_backup_holds_up_no_write_and_goes_when_that_ends(settings, monkeypatch):
    monkeypatch.setattr("bot.store.scrubbing.PATIENCE_SECONDS", 0.05)
    async with open_database(None, settings.data_dir) as database:
        (kept,) = await (records := Records(database)).keep(note("axolotl"))
        with closing(sqlite3.connect(settings.data_dir / "hearthside.db")) as backup:
            backup.execute("BEGIN")
            backup.execute("SELECT * FROM records").fetchall()
            await records.erase(where.equal(id=kept.id))
            await records.keep(note("later"))
            assert b"axolotl" in stored_bytes(settings)
        async with asyncio.timeout(20):
            while b"axolotl" in stored_bytes(settings):  # noqa: ASYNC110
                await asyncio.sleep(0.01)

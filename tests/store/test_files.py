"""The files in the data folder."""

import asyncio
import os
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
        async with open_database(None, settings.data_dir) as database:
            assert await database.is_empty()
    with running_alone(settings):
        pass


def running(settings, count, *shards):
    return running_alone(settings.model_copy(update={"shard_count": count, "shard_ids": shards}))


@pytest.mark.parametrize(
    ("first", "second"), [([None], [2, 1]), ([2, 1], [None]), ([2], [4, 3]), ([4, 3], [2]), ([4, 1, 2], [4, 2, 3])]
)
def test_a_run_that_would_share_a_shard_is_refused_and_keeps_no_lock(settings, first, second):
    with running(settings, *first), pytest.raises(ConfigError, match="already running"), running(settings, *second):
        pass
    with running(settings, 4, 0, 1), running(settings, 4, 2, 3):
        pass


@pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")
async def test_a_new_database_is_its_owners_alone_and_an_old_one_keeps_its_mode(tmp_path):
    def modes():
        return {path.stat().st_mode & 0o777 for path in tmp_path.glob("hearthside.db*")}

    async with open_database(None, tmp_path):
        assert modes() == {0o600}
    (tmp_path / "hearthside.db").chmod(0o640)
    async with open_database(None, tmp_path):
        assert modes() == {0o640}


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

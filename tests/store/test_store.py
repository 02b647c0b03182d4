import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.clock import ManualClock
from bot.errors import ConfigError
from bot.scheduler import Scheduler
from bot.store import Record, Records, Source, drawn_from, open_database, tables


def note(text, *sources, account="", **fields):
    return Record(
        kind="note", server="s", room="r", persona="p", account=account, at=0, text=text, sources=sources, **fields
    )


@pytest.fixture
async def records(tmp_path):
    async with open_database(None, tmp_path) as database:
        yield Records(database)


async def test_the_migrations_build_the_schema_that_the_code_expects(records):
    async with records.database.engine.connect() as connection:
        assert (
            await connection.run_sync(lambda c: compare_metadata(MigrationContext.configure(c), tables.metadata)) == []
        )


async def test_every_part_of_a_record_is_redacted(records):
    await records.keep(note("card 4111 1111 1111 1111\0\ud800", details={"why": ["key sk-" + "a1" * 15]}))
    (found,) = await records.find()
    assert (found.text, found.details) == ("card [secret]?", {"why": ["key [secret]"]})


async def test_records_are_erased_by_any_of_their_sources(records):
    await records.keep(
        note("both", Source("e1", "ana"), Source("e2", "ben")),
        note("ana's", Source("e3", "ana")),
        note("about cy", account="cy"),
    )
    left = []
    for condition in (drawn_from(), drawn_from(account="ben"), drawn_from(events=["e3"]), drawn_from(account="cy")):
        await records.erase(condition)
        left.append(len(await records.find()))
    assert left == [3, 2, 1, 0]
    assert await records.database.read(tables.sources.select()) == []


async def test_a_stored_timer_survives_a_restart_and_fires_once(records):
    clock, fired = ManualClock(0), []

    async def ring(record):
        fired.append((clock.now(), record.text))

    first, *later = (Scheduler(clock, records) for _ in range(3))
    await first.set_timer(60, note("tea"))
    await records.erase(tables.records.c.id == (await first.set_timer(30, note("cancelled"))).id)
    await first.close(0)
    for scheduler in later:
        scheduler.on_timer("note", ring)
        await scheduler.resume(lambda server: True)
    for seconds in (59, 1, 600):
        clock.advance(seconds)
        for scheduler in later:
            await scheduler.idle()
    assert fired == [(60, "tea")]


async def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (path := tmp_path / "hearthside.db").write_text("my diary " * 100)
    with pytest.raises(ConfigError, match=r"hearthside\.db cannot be opened"):
        async with open_database(None, tmp_path):
            pass
    assert path.read_text() == "my diary " * 100


async def test_a_database_from_a_newer_version_is_refused(records, tmp_path):
    with closing(sqlite3.connect(tmp_path / "hearthside.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(ConfigError, match="newer Hearthside"):
        async with open_database(None, tmp_path):
            pass

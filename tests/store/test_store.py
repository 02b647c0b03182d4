import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select, text

from bot.clock import ManualClock
from bot.errors import ConfigError
from bot.scheduler import Scheduler
from bot.store import Choices, Record, Records, Source, drawn_from, open_database, tables


def note(text, *sources, account="", **fields):
    return Record(
        kind="note", server="s", room="r", persona="p", account=account, at=0, text=text, sources=sources, **fields
    )


@pytest.fixture
async def records(database_url, tmp_path):
    async with open_database(database_url, tmp_path) as database:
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


async def test_a_database_from_a_newer_version_is_refused(records, database_url, tmp_path):
    await records.database.write(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ConfigError, match="newer Hearthside"):
        async with open_database(database_url, tmp_path):
            pass


async def test_a_condition_may_name_more_values_than_a_query_has_parameters(records):
    await records.keep(note("named", Source("it's 100%: $1", None)), note("other", Source("e", None)))
    await records.erase(drawn_from(events=[*map(str, range(33_000)), "it's 100%: $1"]))
    assert [record.text for record in await records.find()] == ["other"]


async def test_sums_are_plain_integers_and_may_pass_32_bits(records):
    row = dict.fromkeys(("server", "member", "persona", "purpose", "model"), "") | {"day": 1, "calls": 1}
    for _ in range(2):
        await records.database.upsert(
            tables.usage, row | {"input_tokens": 2**40, "output_tokens": 0}, add=["input_tokens"]
        )
    ((total,),) = await records.database.read(select(func.sum(tables.usage.c.input_tokens)))
    assert total == 2**41 and isinstance(total, int)
    assert await records.find(id=2**40) == []


@pytest.mark.parametrize("url", ["mysql://me:hunter2@host/db", "postgres://me:x@hunter2@host/db", "hunter2"])
async def test_an_address_that_makes_no_sense_is_refused_without_being_shown(url, tmp_path):
    with pytest.raises(ConfigError, match="should look like") as refusal:
        async with open_database(url, tmp_path):
            pass
    assert "hunter2" not in str(refusal.value)


async def test_postgres_without_its_extra_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "asyncpg", None)
    with pytest.raises(ConfigError, match="--extra postgres"):
        async with open_database("postgres://127.0.0.1/db", tmp_path):
            pass


async def test_a_bad_choice_is_refused_before_it_is_kept(records):
    choices = Choices(records.database)
    await choices.change("s", "r", lambda old: {"mode": "mention"})
    with pytest.raises(ValueError, match="mode"):
        await choices.change("s", "r", lambda old: {"mode": "loud"})
    await choices.load()
    assert choices.own("s", "r").mode == "mention"


async def test_a_bad_choice_that_an_earlier_release_kept_costs_only_itself(records):
    await records.database.upsert(tables.choices, {"server": "s", "room": "r", "chosen": {"mode": 3, "memory": False}})
    await (choices := Choices(records.database)).load()
    assert (choices.own("s", "r").mode, choices.own("s", "r").memory) == (None, False)

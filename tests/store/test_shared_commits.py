"""Writes that wait for the next commit, whatever becomes of the transaction that carries them."""

import asyncio

import pytest
from sqlalchemy import select, text

from bot.store import open_database, tables
from tests.store.postgres import needs_postgres


@pytest.fixture
async def database(database_url, tmp_path):
    async with open_database(database_url, tmp_path) as database:
        yield database


def adding(account):
    return lambda connection: connection.execute(tables.opt_outs.insert().values(account=account))


async def stored(database):
    await database.flush()
    return sorted(account for (account,) in await database.read(select(tables.opt_outs)))


async def test_a_bad_write_takes_neither_its_fellows_nor_its_carrier_with_it(database):
    for account in "aab":
        database.defer(adding(account))
    async with database.transaction() as connection:
        await adding("c")(connection)
    assert await stored(database) == ["a", "b", "c"]


@pytest.mark.parametrize("mishap", [ValueError, asyncio.CancelledError])
async def test_a_write_outlasts_its_carrier(database, mishap):
    async def carry():
        async with database.transaction() as connection:
            await adding("b")(connection)
            raise mishap

    database.defer(adding("a"))
    with pytest.raises(mishap):
        await carry()
    assert await stored(database) == ["a"]


@needs_postgres
@pytest.mark.parametrize("state", ["disk_full", "read_only_sql_transaction", "lock_not_available", "query_canceled"])
async def test_a_write_outlasts_trouble_on_the_server(database, state):
    troubles = [text(f"DO $$ BEGIN RAISE {state}; END $$")]

    async def write(connection):
        if troubles:
            await connection.execute(troubles.pop())
        await adding("a")(connection)

    database.defer(write)
    assert [await stored(database), await stored(database)] == [[], ["a"]]

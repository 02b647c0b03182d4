"""What piles up while the database cannot be written to, and what becomes of it."""

import asyncio
from contextlib import contextmanager

import pytest
from sqlalchemy import event, select
from sqlalchemy.exc import DBAPIError

from bot.clock import MINUTE
from bot.scenes import DECISION
from bot.store import tables
from tests.store.postgres import stored_bytes
from tests.world import ANA, ASIDE, BEN, ELSEWHERE, GENERAL


async def test_only_so_many_answered_turns_wait_to_be_stored(world, monkeypatch):
    monkeypatch.setattr("bot.scenes.afterwork.MAX_UNSTORED", 2)
    rooms, turns = (GENERAL, ASIDE, ELSEWHERE), world.hearth.engine.turns
    async with world.hearth.records.database.transaction():
        for room in rooms:
            await world.send("hi Mira", where=room)
        await world.until(lambda: not any(turns.of(room.id) for room in rooms))
    await world.hearth.idle()
    assert (len(world.venue.posts), len(await world.hearth.records.find(kind=DECISION))) == (3, 2)
    await world.say("Mira, again")
    assert len(await world.hearth.records.find(kind=DECISION)) == 3


async def test_deletions_do_not_queue_up_behind_a_busy_database(world):
    lines = [await world.send(f"Mira, I live at number {n}", where=room) for n, room in enumerate((GENERAL, ASIDE))]
    await world.hearth.idle()
    async with world.hearth.records.database.transaction():
        first, second = (asyncio.create_task(world.delete(line)) for line in lines)
        await world.until(second.done)
    await first
    assert await world.hearth.records.find(kind=DECISION) == []


async def test_a_deletion_that_could_not_be_stored_is_tried_again(world, monkeypatch):
    asked = await world.send("Mira, I live on Elm Street")
    await world.hearth.idle()

    async def refuse(**_sources):
        raise OSError("the disk is full")

    with monkeypatch.context() as outage:
        outage.setattr(world.hearth.records, "take_back", refuse)
        await world.delete(asked)
    assert await world.hearth.records.find()
    await world.wait(MINUTE)
    assert await world.hearth.records.find() == []


class StartingUpError(Exception):
    sqlstate = "57P03"  # as asyncpg raises it when it connects


@contextmanager
def outage(world, error=None):
    def refuse(_connection, statement, *_rest):
        if getattr(statement, "is_dml", False):
            raise error or OSError("the disk is full")

    event.listen(engine := world.hearth.records.database.engine.sync_engine, "before_execute", refuse)
    yield
    event.remove(engine, "before_execute", refuse)


@pytest.mark.parametrize(
    "error",
    [OSError("full"), StartingUpError(), DBAPIError(None, None, Exception("closed"), connection_invalidated=True)],
)
async def test_turns_that_were_answered_in_an_outage_are_stored_after_it(world, error):
    await world.say("Mira, good evening")
    with outage(world, error):
        for n in range(3):
            await world.say(f"Mira, where is parcel {n}?")
            await world.wait(MINUTE)
    assert len(await world.hearth.records.find(kind=DECISION)) == 1
    await world.wait(10)
    assert len(await world.hearth.records.find(kind=DECISION)) == 4


async def test_a_stop_stores_what_an_outage_left_waiting_and_does_not_wait_for_one_to_end(world):
    with outage(world):
        await world.say("Mira, good evening")
        await world.hearth.engine.afterwork.close()
    await world.restart()
    assert len(await world.hearth.records.find(kind=DECISION)) == 1


@pytest.mark.parametrize("how", ["erasure", "deletion"])
async def test_what_is_taken_back_after_an_outage_is_not_stored_by_the_next_try(world, how):
    with outage(world):
        told = await world.send("Mira, I keep an axolotl", by=ANA)
        await world.hearth.idle()
        world.model.script["reply"] = "Ana keeps an axolotl."
        await world.say("Mira, what does she keep?", by=BEN)
    await (world.hearth.privacy.erase_person(ANA.id) if how == "erasure" else world.delete(told))
    await world.wait(MINUTE)
    assert b"axolotl" not in stored_bytes(world.settings)
    accounts = {account for (account,) in await world.hearth.records.database.read(select(tables.posts.c.account))}
    assert accounts == {"" if how == "erasure" else ANA.id, BEN.id}

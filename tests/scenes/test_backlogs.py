"""What piles up while the database cannot be written to, and what becomes of it."""

import asyncio

from bot.clock import MINUTE
from bot.scenes import DECISION
from tests.world import ASIDE, ELSEWHERE, GENERAL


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

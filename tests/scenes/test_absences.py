"""Looking for deletions that were missed. tests/cogs/test_catching_up.py has Discord's side."""

import asyncio
from dataclasses import replace

import pytest

from bot.scenes.refills import REFILL_SECONDS
from tests.world import BEN, GENERAL, speakers

THREAD = replace(GENERAL, id="12", parent=GENERAL.id)


@pytest.fixture
async def world(world):
    """Its venue can say what is gone."""

    async def changed_among(room, event_ids):
        return dict.fromkeys(set(event_ids) - {event.id for event in world.venue.events})

    async def opener(room):
        return next((event for event in world.venue.events if event.id == room.id), None)

    world.venue.changed_among, world.venue.opener = changed_among, opener
    await world.restart()
    return world


@pytest.mark.parametrize("read", ["history", "opener", "changed_among"])
async def test_a_long_rate_limit_on_reading_does_not_use_up_the_turn(world, monkeypatch, read):
    async def stall(*_arguments, **_named):
        stalled.append(read)
        await over.wait()
        return {}

    await world.say("Mira, good evening", where=THREAD)
    await world.wait(3600)
    await world.restart()
    stalled, over = [], asyncio.Event()
    monkeypatch.setattr(world.venue, read, stall)
    asked = await world.send("Rook, are you there?", where=THREAD)
    await world.until(lambda: stalled)
    world.clock.advance(REFILL_SECONDS)
    await world.until(lambda: len(world.venue.posts) == 2)
    over.set()
    assert speakers(await world.posts_after(asked)) == ["Rook"]


async def test_chat_that_was_deleted_between_two_sessions_leaves_the_window(world):
    gone = await world.send("the key is under the quince", by=BEN)
    await world.say("the bees have swarmed", by=BEN)
    await world.venue.delete(GENERAL, gone.id)
    world.hearth.engine.absences.note_return()
    await world.say("Mira, good evening")
    assert "swarmed" in world.model.last_prompt and "quince" not in world.model.last_prompt


async def test_a_threads_opener_that_was_deleted_between_two_sessions_is_read_no_more(world):
    opener = await world.send("the key is under the quince", by=BEN)
    thread = replace(THREAD, id=opener.id)
    await world.say("Mira, good evening", where=thread)
    assert "quince" in world.model.last_prompt
    await world.venue.delete(GENERAL, opener.id)
    world.hearth.engine.absences.note_return()
    await world.say("Mira, any news?", where=thread)
    assert "quince" not in world.model.last_prompt


async def test_a_look_that_the_database_failed_is_made_again(world, monkeypatch):
    async def broken(*_arguments):
        raise TimeoutError

    told = await world.send("Mira, I live on Quince Lane")
    await world.hearth.idle()
    await world.venue.delete(GENERAL, told.id)
    await world.restart()
    with monkeypatch.context() as outage:
        outage.setattr("bot.store.presence.latest_exchanges", broken)
        assert await world.say("Rook, good evening")
    await world.say("Rook, any news?")
    assert "Quince" not in str(await world.hearth.records.find())

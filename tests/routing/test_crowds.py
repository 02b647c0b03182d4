import asyncio
from dataclasses import replace

from bot.memory import Visibility
from bot.routing.briefing import AT_ONCE
from tests.world import GENERAL


async def test_a_crowd_of_turns_reads_the_database_a_few_at_a_time(world, monkeypatch):
    crowd, reading, released, reach = 2 * AT_ONCE, set(), asyncio.Event(), Visibility.reach

    async def reach_slowly(visibility, room, persona):
        reading.add(room.id)
        await released.wait()
        return await reach(visibility, room, persona)

    monkeypatch.setattr(Visibility, "reach", reach_slowly)
    for n in range(crowd):
        await world.send(f"Mira, where is parcel {n}?", where=replace(GENERAL, id=f"room {n}"))
    await world.until(lambda: len(world.model.asked("complexity")) == crowd and len(reading) >= AT_ONCE)
    at_once = len(reading)
    released.set()
    await world.hearth.idle()
    assert (at_once, len(world.venue.posts)) == (AT_ONCE, crowd)

import asyncio
from dataclasses import replace

import pytest

from bot.clock import ManualClock
from bot.llm import fair_limiter
from bot.llm.errors import NotAskedError
from tests.llm.fakes import TAG, ScriptedProvider, ask


async def settle():
    for _ in range(20):
        await asyncio.sleep(0)


class Road:
    def __init__(self, count):
        self.clock = ManualClock(0)
        self.lanes = fair_limiter.FairLimiter(count, self.clock)
        self.served, self.may_end = [], asyncio.Event()

    async def enter(self, server, purpose="reply"):
        async def call():
            async with self.lanes.one_for(replace(TAG, server=server, purpose=purpose)):
                self.served.append(server)
                await self.may_end.wait()

        task = asyncio.create_task(call())
        await settle()
        return task


async def test_servers_take_turns_and_people_come_before_optional_work():
    road = Road(1)
    calls = [await road.enter(*who) for who in (["busy"], ["idle", "gate"], ["busy"], ["busy"], ["quiet"])]
    assert road.served == ["busy"]
    road.may_end.set()
    await asyncio.gather(*calls)
    assert road.served == ["busy", "busy", "quiet", "busy", "idle"]


async def test_optional_work_leaves_lanes_free():
    road = Road(2)
    calls = [await road.enter(*who) for who in (["a", "facts"], ["b", "thought"], ["c"])]
    assert road.served == ["a", "c"]
    road.may_end.set()
    await asyncio.gather(*calls)


async def test_waiting_is_bounded_in_length_for_each_server_and_in_time(monkeypatch):
    monkeypatch.setattr(fair_limiter, "MAX_WAITING_PER_SERVER", 1)
    road = Road(1)
    running, waiting, extra, other = [await road.enter(server) for server in ("busy", "busy", "busy", "quiet")]
    assert isinstance(extra.exception(), NotAskedError) and not other.done()
    road.clock.advance(60)
    for call in (waiting, other):
        with pytest.raises(NotAskedError):
            await call
    road.may_end.set()
    await running


async def test_no_lane_is_lost_to_a_call_that_is_cancelled_as_its_turn_comes():
    road = Road(1)
    first, second, third = [await road.enter(server) for server in "abc"]
    first.cancel()
    second.cancel()
    road.may_end.set()
    await asyncio.wait_for(third, 20)
    assert road.served == ["a", "c"]


async def test_by_default_two_calls_for_each_of_two_hundred_rooms_run_at_once(scripted):
    gateway = await scripted(provider := ScriptedProvider())
    await gateway.prepare()
    provider.may_answer.clear()
    calls = asyncio.gather(*(gateway.write(ask(), replace(TAG, member=str(n))) for n in range(400)))
    await settle()
    assert len(provider.asked) == 400
    provider.may_answer.set()
    await calls

"""Promised work is done once, whatever happens in between. These run on PostgreSQL too."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from bot.clock import DAY, HOUR, MINUTE, ManualClock
from bot.scheduler import Scheduler
from bot.scheduler.queue import HOLD_SECONDS, LOOK_SECONDS
from bot.store import Records, open_database
from bot.store.kinds import Deferral, Reminder, Removal
from bot.store.timers import Timers
from bot.venue import VenueDownError, VenueError
from tests.store.test_store import note
from tests.tools.test_reminders import ask
from tests.world import ANA, GENERAL


@pytest.fixture
def clock():
    return ManualClock(0)


@pytest.fixture
def process(world, database_url, clock):
    """A scheduler with connections of its own."""

    @asynccontextmanager
    async def started(handler, serves=lambda server: True):
        async with open_database(database_url, world.settings.data_dir) as database:
            scheduler = Scheduler(clock, Records(database))
            scheduler.on_timer("note", handler)
            await scheduler.resume(serves)
            yield scheduler
            await scheduler.close(0)

    return started


def into(fired):
    async def handler(record):
        fired.append(record.text)

    return handler


async def pass_time(clock, seconds, *schedulers):
    clock.advance(seconds)
    for scheduler in schedulers:
        await scheduler.idle()


async def broken(*_arguments, **_named):
    raise TimeoutError


async def test_failed_work_is_tried_ever_less_often_until_it_is_done(process, clock):
    tries = []

    async def flaky(_record):
        tries.append(clock.now())
        if len(tries) < 4:
            raise VenueError("down")

    async with process(flaky) as scheduler:
        await scheduler.set_timer(5, note("tea"))
        for _ in range(20):
            await pass_time(clock, 5, scheduler)
    assert tries == [5, 10, 20, 40]


async def test_two_processes_do_each_piece_once_between_them(process, clock):
    fired = []
    async with process(into(fired)) as one, process(into(fired)) as other:
        for n in range(10):
            await one.set_timer(60, note(str(n)))
        await pass_time(clock, 60, one, other)
        await pass_time(clock, HOUR, one, other)
    assert sorted(fired) == list("0123456789")


async def test_slow_work_stays_with_its_process_and_is_taken_over_once_that_dies(world, process, clock):
    fired, begun = [], asyncio.Event()

    async def endless(_record):
        begun.set()
        await asyncio.Future()

    async with process(endless) as first:
        await first.set_timer(0, note("tea"))
        await begun.wait()
        for _ in range(3):
            clock.advance(HOLD_SECONDS - 1)
            while (await Timers(world.hearth.records).due_by(0))[0].not_before < clock.now() + HOLD_SECONDS:
                pass
        async with process(into(fired)) as second:
            await second.idle()
            assert fired == []
            await first.close(0)
            await pass_time(clock, HOLD_SECONDS, second)
    assert fired == ["tea"]


async def test_work_that_another_process_left_is_found_by_the_one_that_serves_it(process, clock):
    ours, theirs = [], []
    async with process(into(ours)) as one, process(into(theirs), lambda server: False) as other:
        async with process(broken) as leaving:
            await leaving.set_timer(10, note("tea"))
        await pass_time(clock, LOOK_SECONDS, other, one)
    assert (ours, theirs) == (["tea"], [])


@pytest.mark.parametrize(("jump", "expected"), [(2 * HOUR, ["tea"]), (-2 * HOUR, [])])
async def test_a_timer_goes_by_the_wall_clock_though_alarms_count_seconds(process, clock, monkeypatch, jump, expected):
    fired, now, call_at = [], clock.now, clock.call_at
    async with process(into(fired)) as scheduler:
        await scheduler.set_timer(HOUR, note("tea"))
        monkeypatch.setattr(clock, "now", lambda: now() + jump)
        monkeypatch.setattr(clock, "call_at", lambda when, ring: call_at(when - jump, ring))
        await pass_time(clock, LOOK_SECONDS if jump > 0 else HOUR, scheduler)
        assert fired == expected
        await pass_time(clock, 3 * HOUR, scheduler)
    assert fired == ["tea"]


@pytest.mark.parametrize("step", ["due_by", "claim", "finish"])
async def test_a_database_that_fails_at_any_step_neither_loses_work_nor_doubles_it(process, clock, monkeypatch, step):
    fired = []
    async with process(into(fired)) as scheduler:
        await scheduler.set_timer(60, note("tea"))
        with monkeypatch.context() as outage:
            outage.setattr(Timers, step, broken)
            for _ in range(2):
                await pass_time(clock, MINUTE, scheduler)
        for _ in range(2):
            await pass_time(clock, MINUTE, scheduler)
    assert fired == ["tea"]


async def test_a_reminder_outlasts_an_outage_and_a_restart(world):
    await ask(world, "remind", about="tea", in_minutes=5)
    world.venue.failure = VenueDownError("503")
    for _ in range(5):
        await world.wait(5 * MINUTE)
    await world.restart()
    world.venue.failure = None
    await world.wait(HOUR)
    await world.wait(DAY)
    assert [(post.text, post.ping) for post in world.venue.posts.values()] == [("Reminder: tea", ANA.id)]
    assert world.venue.dms == []


async def test_a_post_that_arrived_unconfirmed_is_not_repeated_nor_taken_for_another(world, monkeypatch):
    async def arrive_and_fail(room, post):
        if not world.venue.posts:
            await deliver(room, post)
        raise VenueDownError("502")

    for about in ("tea", "bins"):
        await ask(world, "remind", about=about, in_minutes=5)
    numbers = {f"reminder {one.id}" for one in await world.hearth.records.of(Reminder)}
    deliver = world.venue.post
    with monkeypatch.context() as outage:
        outage.setattr(world.venue, "post", arrive_and_fail)
        await world.wait(5 * MINUTE)
    await world.restart()
    await world.wait(HOUR)
    assert sorted(post.footnote for post in world.venue.posts.values()) == sorted(numbers)


async def test_a_reminder_that_nowhere_will_take_is_given_up_in_the_end(world, monkeypatch):
    await ask(world, "remind", about="tea", in_minutes=5)
    monkeypatch.setattr("bot.attention.scheduled_turns.REFUSED_TRIES", 2)
    world.venue.failure = VenueError("no permission")
    world.venue.dm = lambda account, post: world.venue.post(GENERAL, post)
    await world.wait(HOUR)
    assert await world.hearth.records.of(Reminder)
    await world.wait(HOUR)
    assert await world.hearth.records.of(Reminder) == []


async def test_a_moderators_answer_takes_its_questions_place_in_one_step_and_outlasts_an_outage(world, monkeypatch):
    world.model.classify("COMPLEX_HIGH")
    world.model.script["action"] = {"action": "defer"}
    await world.say("Mira, rule on the ferry")
    (question,) = await world.hearth.records.of(Deferral)
    answer = f'deferred answer {question.id} "It sails."'
    with monkeypatch.context() as outage:
        outage.setattr(world.hearth.records, "keep_in", broken)
        await world.command(answer)
    assert await world.hearth.records.of(Deferral) == [question]
    world.venue.posts.clear()
    world.venue.failure = VenueDownError("503")
    await world.command(answer)
    await world.restart()
    world.venue.failure = None
    await world.wait(MINUTE)
    assert [post.ping for post in world.venue.posts.values()] == [ANA.id]


@pytest.mark.parametrize("way", ["opt-out", "deletion", "edit", "channel"])
async def test_an_erasure_that_a_stop_cuts_off_is_finished_at_the_next_start(world, monkeypatch, way):
    async def stall(*_arguments):
        begun.set()
        await asyncio.Future()

    asked, begun = await world.send("Mira, I live on Elm Street"), asyncio.Event()
    await world.hearth.idle()
    ways = {
        "opt-out": lambda: world.command("privacy opt-out sure=yes", by=ANA, wait=False),
        "deletion": lambda: world.delete(asked),
        "edit": lambda: world.edit(asked, "never mind"),
        "channel": lambda: world.hearth.privacy.room_deleted(GENERAL.server, GENERAL.id),
    }
    with monkeypatch.context() as stalled:
        stalled.setattr("bot.app.assembly.GRACE_SECONDS", 0)
        stalled.setattr(Timers, "find", stall)
        erasing = asyncio.create_task(ways[way]())
        await begun.wait()
        assert await world.hearth.records.find(kind="line") and await world.hearth.records.of(Removal)
        await world.stop()
    await asyncio.wait([erasing])
    await world.restart()
    assert await world.hearth.records.find() == []

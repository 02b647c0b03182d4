from datetime import UTC, datetime

from bot.clock import DAY, HOUR, MINUTE
from tests.world import ANA, BEN

INTERVIEW = "Has a job interview tomorrow."


async def tell(world, text="Mira, I have a job interview tomorrow", fact=INTERVIEW, **more):
    world.model.script["facts"] = {"facts": [{"line": 1, "fact": fact, "days_ahead": 1, **more}]}
    await world.posts_after(event := await world.send(text))
    await world.wait(10 * MINUTE)
    return event


async def check_ins_within(world, days):
    """The day of the month and the hour of each, in UTC."""
    for _ in range(days * 24):
        await world.wait(HOUR)
    posts = world.venue.posts
    pings = [event for event in world.venue.events if event.id in posts and posts[event.id].ping]
    return [(when.day, when.hour) for when in (datetime.fromtimestamp(event.at, UTC) for event in pings)]


async def opt_in(world, options=""):
    await world.command("timezone UTC", by=ANA)
    await world.command(f"checkins true {options}", by=ANA)


async def test_a_member_who_opted_in_is_asked_on_the_evening_of_the_event_even_after_a_restart(world):
    await opt_in(world)
    await tell(world)
    await world.restart()

    assert await check_ins_within(world, 3) == [(2, 18)]
    assert INTERVIEW in world.model.last_prompt and "how it went" in world.model.last_prompt


async def test_nobody_else_is(world):
    await world.command("checkins true", by=BEN)
    await tell(world)
    assert await check_ins_within(world, 2) == []


async def test_it_waits_for_the_end_of_their_quiet_hours(world):
    await opt_in(world, "quiet_from=17 quiet_until=8")
    await tell(world)
    assert await check_ins_within(world, 3) == [(3, 8)]


async def test_the_weekly_cap_holds(world):
    await opt_in(world, "per_week=1")
    await tell(world)
    await tell(world, "Mira, my driving test is on Wednesday", "Has a driving test on Wednesday.", days_ahead=2)
    await tell(world, "Mira, my exam is next week", "Has an exam next week.", days_ahead=9)
    assert await check_ins_within(world, 10) == [(2, 18), (10, 18)]


async def test_none_comes_once_it_is_called_off_deleted_or_switched_off(world):
    await opt_in(world)
    await tell(world)
    await tell(world, "Mira, the interview is cancelled", "The interview is cancelled.", replaces=1, days_ahead=None)
    await world.delete(await tell(world, "Mira, I have an exam tomorrow", "Has an exam tomorrow."))
    assert await check_ins_within(world, 2) == []

    await tell(world, "Mira, I have a date tomorrow", "Has a date tomorrow.")
    await world.command("checkins false", by=ANA)
    await world.wait(2 * DAY)
    assert await check_ins_within(world, 0) == []


async def test_none_comes_to_somebody_who_has_just_been_in_touch(world):
    await opt_in(world)
    await tell(world)
    await world.wait(DAY + 2 * HOUR)
    await world.say("Mira, it went terribly, please do not bring it up")
    assert await check_ins_within(world, 1) == []

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from bot.clock import DAY, HOUR
from bot.llm import ModelError
from bot.store.recurrence import next_time
from bot.venue import VenueError
from tests.fakes import use_tool
from tests.world import ANA, BEN, speakers


async def ask(world, tool, by=ANA, **arguments):
    """Return what the tool told the model."""
    world.model.classify("COMPLEX_LOW")
    world.model.script["reply"] = lambda call: (
        results[0].text if (results := call.request.messages[-1].tool_results) else use_tool(tool, **arguments)
    )
    (post,) = await world.say("Rook, about my reminder", by=by)
    world.model.script["reply"] = "Oi. The bins."
    world.venue.posts.clear()
    return post.text


async def test_a_reminder_survives_a_restart_and_fires_once_in_character(world):
    await ask(world, "remind", about="take out the bins", in_minutes=60)
    await world.restart()
    await world.wait(HOUR - 1)
    assert world.venue.posts == {}
    await world.wait(1)
    await world.restart()
    await world.wait(DAY)
    assert [(post.face.name, post.text, post.ping) for post in world.venue.posts.values()] == [
        ("Rook", "Oi. The bins.", ANA.id)
    ]
    assert "ana (reminder): take out the bins" in world.model.last_prompt


async def test_a_time_of_day_is_in_the_members_zone_which_is_asked_for_once(world):
    assert "Ask them" in await ask(world, "remind", about="tea", at="09:00")
    assert (
        await ask(world, "remind", about="tea", at="9:00", timezone="tokyo") == "Set for Tuesday 2026-06-02 09:00 JST."
    )
    assert await ask(world, "remind", about="tea", at="2026-12-01 18:30") == "Set for Tuesday 2026-12-01 18:30 JST."
    assert "Ask them" in await ask(world, "remind", by=BEN, about="tea", at="09:00")
    await world.wait(12 * HOUR)
    assert len(world.venue.posts) == 1


@pytest.mark.parametrize(("at", "complaint"), [("2020-01-01 10:00", "coming year"), ("teatime", "Write the time as")])
async def test_an_impossible_time_is_explained(world, at, complaint):
    assert complaint in await ask(world, "remind", about="tea", at=at, timezone="UTC")


async def test_only_its_owner_can_cancel_a_reminder(world):
    await ask(world, "remind", about="tea", in_minutes=5)
    number = int((await ask(world, "reminders")).split(".")[0])
    assert "no reminder with that number" in await ask(world, "reminders", by=BEN, cancel=number)
    await ask(world, "reminders", cancel=number)
    await world.wait(HOUR)
    assert world.venue.posts == {}


async def test_a_reminder_comes_plainly_when_the_model_is_down(world):
    await ask(world, "remind", about="tea", in_minutes=5)
    world.model.script["reply"] = ModelError("down")
    await world.wait(300)
    assert [post.text for post in world.venue.posts.values()] == ["Reminder: tea"]


async def test_a_reminder_comes_by_dm_when_its_room_is_gone(world):
    await ask(world, "remind", about="tea", in_minutes=5)
    world.venue.rooms.clear()
    world.venue.failure = VenueError("unknown channel")
    await world.wait(300)
    assert [(account, post.text) for account, post in world.venue.dms] == [(ANA.id, "Reminder: tea")]


async def test_a_reminder_that_a_shutdown_interrupts_comes_plainly(world, monkeypatch):
    monkeypatch.setattr("bot.app.assembly.GRACE_SECONDS", 0)
    await ask(world, "remind", about="tea", in_minutes=5)
    await world.restart()
    world.model.hold("reply")
    world.clock.advance(300)
    await world.until(lambda: "(reminder)" in world.model.last_prompt)
    await world.stop()
    assert [post.text for post in world.venue.posts.values()] == ["Reminder: tea"]


async def test_neither_banter_nor_a_reroll_doubles_or_loses_reminders(world):
    def reply(call):
        left = ["tea", "bins"][sum(bool(message.tool_results) for message in call.request.messages) :]
        return use_tool("remind", about=left[0], in_minutes=5) if left and call.request.tools else "Done. Eh, Rook."

    async def pending():
        return sorted(one.text for one in await world.hearth.records.find(kind="reminder"))

    world.model.classify("COMPLEX_MID")
    world.model.script["reply"] = reply
    posts = await world.say("Mira, remind me of tea and the bins")
    assert speakers(posts) == ["Mira", "Rook"] and await pending() == ["bins", "tea"]
    assert await world.command(f"reroll {posts[0].id}", by=ANA) == "Writing another reply…"
    assert await pending() == ["bins", "tea"]


async def test_a_reminder_recurs_across_restarts_and_outages_until_it_is_cancelled(world):
    await world.command("timezone Oslo server")
    told = await ask(world, "remind", about="bins", at="07:30", repeat="daily")
    assert told.startswith("Set for Tuesday 2026-06-02 07:30 CEST, then daily")
    await world.wait(DAY)
    await world.stop()
    world.clock.advance(3 * DAY)
    await world.restart()
    await world.wait(1)
    assert len(world.venue.posts) == 2  # the three that were missed make one

    listed = await world.command("reminders", by=ANA)
    assert "Sat 06 Jun 2026, 07:30 CEST, then daily: bins" in listed
    assert "no reminder with that number" in await world.command(f"reminders {listed.split('.')[0]}", by=BEN)
    await world.command(f"reminders {listed.split('.')[0]}", by=ANA)
    await world.wait(2 * DAY)
    assert len(world.venue.posts) == 2


@pytest.mark.parametrize(
    ("first", "recurrence", "then"),
    [
        ("2026-03-28 09:00", "daily", ["2026-03-29 09:00", "2026-03-30 09:00"]),  # summer time begins
        ("2026-06-05 09:00", "weekdays", ["2026-06-08 09:00", "2026-06-09 09:00"]),
        ("2026-10-22 20:00", "weekly", ["2026-10-29 20:00", "2026-11-05 20:00"]),
        ("2026-01-31 09:00", "monthly", ["2026-02-28 09:00", "2026-03-31 09:00"]),
        ("2028-02-29 09:00", "yearly", ["2029-02-28 09:00", "2030-02-28 09:00"]),
    ],
)
def test_it_keeps_to_the_wall_clock_and_the_calendar(first, recurrence, then):
    first = datetime.fromisoformat(first).replace(tzinfo=(zone := ZoneInfo("Europe/Oslo")))
    second = next_time(first, recurrence, first.timestamp())
    times = (second, next_time(first, recurrence, second))
    assert [f"{datetime.fromtimestamp(one, zone):%Y-%m-%d %H:%M}" for one in times] == then

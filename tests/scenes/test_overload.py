"""Bursts, crowds, and what an answered turn and its spending cost the store."""

import asyncio
from dataclasses import replace

import pytest
from sqlalchemy import event, select

from bot.clock import DAY
from bot.events import Author
from bot.llm import ModelError, OverBudgetError, Tag
from bot.scenes import DECISION
from bot.store import tables
from bot.store.usage import Spending
from bot.turns.turns import LONGEST_WAIT
from bot.wording import say
from tests.fakes import REPLY
from tests.world import ANA, ASIDE, BEN, GENERAL


async def crowd(world, count):
    rooms = [replace(GENERAL, id=f"room {n}") for n in range(count)]
    for n, room in enumerate(rooms):
        await world.send(f"Mira, where is parcel {n}?", by=Author(id=f"g{n}", name="guest"), where=room)
    return rooms


def answers(world):
    return [one for one in world.venue.events if one.text == REPLY]


async def backlog_of(world, count):
    """Within a transaction: answer this many, which then wait to be stored."""
    await crowd(world, count)
    await world.until(lambda: len(answers(world)) == count and not world.hearth.engine.turns.busy_rooms)


async def stored_tokens(world):
    rows = await Spending(world.hearth.records.database).between(0, 10**6)
    return sum(row.input_tokens + row.output_tokens for row in rows)


async def test_an_answered_turn_takes_two_commits(world):
    await world.say("Mira, good evening to you")
    commits = []
    event.listen(world.hearth.records.database.engine.sync_engine, "commit", commits.append)
    await world.say("Mira, where does the north road lead?")
    assert len(commits) == 2
    assert await world.hearth.records.database.read(select(tables.relationships.c.exchanges)) == [(2,)]


async def test_turns_are_admitted_in_order_and_waiting_is_not_taken_from_their_time(world):
    await world.restart(max_model_calls=2)
    first = world.model.hold("reply")
    rooms = await crowd(world, 3)
    await world.until(lambda: world.model.asked("reply"))
    world.clock.advance(80)
    second = world.model.hold("reply")
    first.set()
    await world.until(lambda: len(world.model.asked("reply")) == 2)
    world.clock.advance(80)
    second.set()
    await world.hearth.idle()
    assert [one.room for one in answers(world)] == rooms


async def test_a_flood_leaves_room_for_others_and_its_author_sees_one_sign(world):
    (post,) = await world.say("hi Mira")
    finish = world.model.hold("reply")
    flood = [await world.send(f"answer me {n}", reply_to=post) for n in range(12)]
    question = await world.send("Mira, where is the observatory?", by=BEN)
    turns = world.hearth.engine.turns.of(GENERAL.id)
    assert [turn.said.id for turn in turns] == [one.id for one in (flood[0], question, *flood[1:8])]
    finish.set()
    await world.hearth.idle()
    assert world.venue.reactions == [(flood[9].id, "⏳")]


async def test_in_a_burst_nothing_is_answered_without_its_verdict(world):
    await world.restart(max_model_calls=4)
    world.model.script["complexity"] = ModelError("busy")
    await crowd(world, 3)
    await world.hearth.idle()
    assert len(world.venue.posts) == 3 and not answers(world)


async def test_a_crowd_spends_the_last_tokens_on_answers(world):
    await world.restart(daily_tokens_per_server=8000)
    await crowd(world, 20)
    await world.hearth.idle()
    assert len(answers(world)) >= 3 and len(world.model.asked("complexity")) <= len(answers(world)) + 2


async def test_what_was_answered_is_stored_even_after_the_grace_at_a_stop(world, monkeypatch):
    monkeypatch.setattr("bot.app.assembly.GRACE_SECONDS", 0)
    async with world.hearth.records.database.transaction():
        await backlog_of(world, 3)
        await world.hearth.scheduler.close(0)
    await world.restart()
    assert len(await world.hearth.records.find(kind=DECISION)) == 3


async def test_output_past_the_limit_is_cut_at_a_sentence(world):
    world.model.script["reply"] = "".join(f"Star {n} went on and on. " for n in range(4000))
    posts = await world.say("Mira, tell me a story")
    assert len(posts) == 4 and posts[-1].text.endswith("on and on.")


async def test_a_post_that_is_held_up_is_not_blamed_on_the_model(world, monkeypatch):
    post, held = world.venue.post, []

    async def slowly(room, one):
        if one.face:
            held.append(one)
            await asyncio.Future()
        return await post(room, one)

    monkeypatch.setattr(world.venue, "post", slowly)
    await world.send("hi Mira")
    await world.until(lambda: held)
    await world.wait(90)
    assert [one.text for one in world.venue.posts.values()] == [say("notices.unposted")]


async def test_a_run_of_edits_starts_the_answer_again_only_twice(world):
    finish = world.model.hold("reply")
    asked = await world.send("Mira, where is parcel 0?")
    for n in range(1, 6):
        await world.until(lambda n=n: len(world.model.asked("reply")) == min(n, 2))
        await world.edit(asked, text := f"Mira, where is parcel {n}?")
        asked = replace(asked, text=text)
        await asyncio.sleep(0.01)
    finish.set()
    await world.wait(24)
    assert len(world.model.asked("reply")) == 3 and "parcel 5" in world.model.last_prompt


async def test_erasing_and_restarting_renews_no_allowance_and_the_mask_goes_next_day(world):
    await world.say("hi Mira")
    await world.hearth.privacy.erase_person(ANA.id)
    await world.hearth.idle()
    await world.restart(daily_tokens_per_member=10)
    with pytest.raises(OverBudgetError):
        world.hearth.gateway.budget.check(GENERAL.server, ANA.id)
    await world.wait(DAY)
    await world.say("hi Mira", by=BEN, where=ASIDE)
    assert set(await world.hearth.records.database.read(select(tables.usage.c.member))) == {("",), (BEN.id,)}


async def test_a_clock_that_is_put_back_returns_to_that_days_spending(world):
    await world.say("hi Mira")
    await world.restart(daily_tokens_per_member=10)
    for seconds in (400 * DAY, -400 * DAY):
        world.clock.advance(seconds)
        world.hearth.gateway.budget.check(GENERAL.server, BEN.id)
        await world.hearth.idle()
    with pytest.raises(OverBudgetError):
        world.hearth.gateway.budget.check(GENERAL.server, ANA.id)


async def test_spending_outlasts_a_full_disk(world):
    def refuse(_connection):
        raise OSError("the disk is full")

    event.listen(engine := world.hearth.records.database.engine.sync_engine, "commit", refuse)
    await world.say("hi Mira")
    event.remove(engine, "commit", refuse)
    await world.restart()
    assert await stored_tokens(world) > len(world.model.last_prompt) // 4


async def test_a_slow_calls_prompt_is_stored_before_it_ends_and_counted_once(world):
    finish = world.model.hold("reply")
    await world.send("hi Mira")
    await world.until(lambda: world.model.asked("reply"))
    (turn,) = world.hearth.engine.turns.of(GENERAL.id)
    world.clock.advance(5)
    await world.hearth.records.database.flush()
    assert await stored_tokens(world) > turn.trace.usage.total
    finish.set()
    await world.hearth.idle()
    assert await stored_tokens(world) == turn.trace.usage.total


async def test_the_call_that_uses_up_a_limit_is_stored_before_its_turn_ends(world):
    await world.restart(daily_tokens_per_server=4000)
    world.model.script["reply"], finish = "On and on. " * 1500, world.model.hold("complexity")
    await world.send("Mira, tell me everything")
    async with asyncio.timeout(5):
        while await stored_tokens(world) < 4000:  # noqa: ASYNC110
            await asyncio.sleep(0.001)
    assert not world.venue.posts
    finish.set()


async def test_the_quietest_room_loses_its_reasons_first(world, monkeypatch):
    monkeypatch.setattr("bot.scenes.window.MAX_DECISIONS", 15)
    await world.chatter(1, where=ASIDE)
    await world.chatter(3)
    scenes = world.hearth.engine.scenes
    assert [len(scenes[room.id].traces) for room in (ASIDE, GENERAL)] == [0, 3]


async def test_a_stop_in_the_middle_of_a_commit_loses_none_of_the_turns_behind_it(world, monkeypatch):
    monkeypatch.setattr("bot.scenes.afterwork.BATCH", 1)
    database, closing = world.hearth.records.database, []

    def stop_now(_connection):
        if not closing:
            closing.append(asyncio.get_running_loop().call_soon(world.hearth.engine.afterwork._storing.cancel))

    async with database.transaction():
        await backlog_of(world, 3)
    event.listen(database.engine.sync_engine, "commit", stop_now)
    await world.restart()
    assert closing and len(await world.hearth.records.find(kind=DECISION)) == 3


async def test_what_is_stored_only_at_a_stop_is_recalled_in_other_rooms(world):
    async with world.hearth.records.database.transaction():
        await backlog_of(world, 1)
        await world.hearth.scheduler.close(0)
    await world.restart()
    await world.say("Mira, any news of a parcel?")
    assert "where is parcel 0?" in world.model.last_prompt


async def test_an_erasure_does_not_overtake_turns_that_wait_to_be_stored(world, monkeypatch):
    monkeypatch.setattr("bot.scenes.afterwork.BATCH", 1)
    database = world.hearth.records.database
    async with database.transaction():
        await backlog_of(world, 12)
    await world.hearth.privacy.erase_person("g11")
    await world.hearth.idle()
    accounts = {account for (account,) in await database.read(select(tables.posts.c.account))}
    assert accounts == {"", *(f"g{n}" for n in range(11))}


async def test_the_wait_for_an_allowance_ends_with_a_sign(world):
    await world.restart(daily_tokens_per_server=8000)
    budget = world.hearth.gateway.budget
    async with budget.admit(Tag(server=GENERAL.server, member=BEN.id, persona="", purpose="turn")):
        asked = await world.send("Mira, where is the observatory?")
        await asyncio.sleep(0)
        world.clock.advance(LONGEST_WAIT)
        await world.until(lambda: world.venue.reactions)
    assert world.venue.reactions == [(asked.id, "⏳")] and not world.hearth.engine.turns.busy_rooms

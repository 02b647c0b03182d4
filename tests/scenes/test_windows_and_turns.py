import asyncio

from bot.scenes.journal import DECISION, LINE
from tests.fakes import REPLY
from tests.world import ANAS_DM, ASIDE, BEN, speakers


async def thinking_about(world, text):
    """Send a line, and return it with the event that lets the model finish."""
    finish = world.model.hold("reply")
    event = await world.send(text)
    await world.until(lambda: world.model.asked("reply"))
    return event, finish


async def test_the_window_is_refilled_after_a_restart(world):
    await world.say("the bridge is out", by=BEN)
    await world.say("Mira, hello")
    await world.wait(3600)
    await world.restart()
    await world.say("Mira, still there?")
    texts = [message.text for message in world.model.asked("reply")[-1].request.messages]
    assert texts == ["ben: the bridge is out\nana: Mira, hello", REPLY, "[1 hour later]\nana: Mira, still there?"]


async def test_the_window_follows_edits_and_deletions(world):
    wrong, regretted = await world.send("meet at six", by=BEN), await world.send("I hate Mondays", by=BEN)
    await world.edit(wrong, "meet at seven")
    await world.delete(regretted)
    await world.say("Mira, when?")
    assert world.model.last_prompt.endswith("ben: meet at seven\nana: Mira, when?")


async def test_fragments_get_one_answer(world):
    first, finish = await thinking_about(world, "Mira")
    await world.send("where is the inn?")
    finish.set()
    assert speakers(await world.posts_after(first)) == ["Mira"]
    assert world.model.last_prompt.endswith("ana: Mira\n  where is the inn?")


async def test_an_edit_before_the_answer_starts_it_again(world):
    asked, finish = await thinking_about(world, "Mira, an ale")
    await world.edit(asked, "Rook, an ale")
    finish.set()
    assert speakers(await world.posts_after(asked)) == ["Rook"]


async def test_a_message_deleted_before_the_answer_gets_none(world):
    asked, finish = await thinking_about(world, "Mira, an ale")
    await world.delete(asked)
    finish.set()
    assert await world.posts_after(asked) == []


async def test_a_room_has_one_turn_at_a_time_and_each_answer_points_at_its_question(world):
    first, finish = await thinking_about(world, "Mira, one")
    second = await world.send("Mira, two", by=BEN)
    await world.send("Rook, three", where=ASIDE)
    await world.until(lambda: len(world.model.asked("reply")) == 2)
    assert "three" in world.model.last_prompt
    finish.set()
    posts = [post for post in await world.posts_after(first) if post.room == first.room]
    assert [world.venue.posts[post.id].reply_to for post in posts] == [first.id, second.id]
    assert world.model.last_prompt.endswith(f"ana: Mira, one\n{REPLY}\nben: Mira, two")


async def test_an_answered_turn_is_stored_with_its_context_and_other_chat_is_not(world):
    aside = await world.send("the bridge is out", by=BEN)
    asked = await world.send("Mira, my password is hunter2!x")
    await world.hearth.idle()
    (decision,) = await world.hearth.records.find(kind=DECISION)
    assert (decision.persona, decision.text, decision.details["route"]) == ("mira", REPLY, "SIMPLE")
    assert decision.details["context"] == [aside.id, asked.id]
    lines = await world.hearth.records.find(kind=LINE)
    assert [line.text for line in lines] == [REPLY, "Mira, my password is [secret]"]


async def test_a_deleted_message_takes_its_exchange_with_it(world):
    asked = await world.send("Mira, I live on Elm Street")
    await world.hearth.idle()
    await world.delete(asked)
    assert await world.hearth.records.find() == []


async def test_a_turn_under_way_finishes_at_shutdown(world):
    _, finish = await thinking_about(world, "hi Mira")
    await world.send("hi Rook", by=BEN)
    finish.set()
    await world.stop()
    assert [post.face.name for post in world.venue.posts.values()] == ["Mira"]


async def test_two_dms_that_arrive_together_get_one_answer(world):
    await asyncio.gather(world.send("hello", where=ANAS_DM), world.send("anyone there?", where=ANAS_DM))
    await world.hearth.idle()
    assert len(world.venue.posts) == 1

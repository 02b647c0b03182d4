import pytest

from bot.llm import ModelError
from tests.world import ANAS_DM, BEN, ELSEWHERE, speakers


@pytest.fixture
async def bards(world):
    for name in ("Will", "May", "Rose"):
        await world.extend(name.lower(), f"name: {name}\ndescription: A bard.\n")
    return world


async def test_an_everyday_word_goes_to_the_gate_and_a_name_does_not(bards):
    for text, expected in [
        ("Will, sing us something", ["Will"]),
        ("hey will how are you", ["Will"]),
        ("is Rose around?", ["Rose"]),
        ("Will and Rose, it may rain", ["Will", "Rose"]),
        ("what do you think, may?", ["May"]),
    ]:
        assert speakers(await bards.say(text)) == expected
    assert not bards.model.asked("speaker")
    for text in ("I will be late and the river rose", "Will you come?", "we sail in May", "I took the rook"):
        assert await bards.say(text, where=ELSEWHERE) == []
    assert len(bards.model.asked("speaker")) == 4
    bards.model.choose("Will")
    assert speakers(await bards.say("will sing please", where=ELSEWHERE)) == ["Will"]


async def test_an_everyday_word_neither_breaks_a_follow_up_nor_calls_from_a_post(bards):
    bards.model.script["reply"] = "It will be clear, and it may be cold."
    assert speakers(await bards.say("Mira, how is tonight?")) == ["Mira"]
    assert speakers(await bards.say("then I will bring a coat")) == ["Mira"]
    assert not bards.model.asked("speaker")


async def test_doubtful_names_cost_only_so_many_calls(bards):
    await bards.restart(gate_calls_per_hour=2)
    for _ in range(4):
        assert await bards.say("it will rain") == []
    assert len(bards.model.asked("speaker")) == 2


async def test_with_no_gate_a_doubtful_name_calls_only_at_the_start(bards):
    bards.model.script["speaker"] = ModelError("down")
    assert await bards.say("it will rain") == []
    assert speakers(await bards.say("rose sing for us")) == ["Rose"]


async def test_a_name_in_a_line_for_somebody_else_goes_to_the_gate(world):
    bens = await world.send("what did you do yesterday?", by=BEN)
    assert await world.say("ben, I told Mira and Rook about the trip") == []
    assert await world.say("@ben I told Mira", pinged=("ben",)) == []
    assert await world.say("I told Mira", reply_to=bens) == []
    assert len(world.model.asked("speaker")) == 3
    assert speakers(await world.say("Mira what do you make of this", reply_to=bens)) == ["Mira"]
    assert speakers(await world.say("ben wants to know what Rook thinks")) == ["Rook"]


async def test_a_dm_stays_between_two_unless_the_member_brings_somebody_in(world):
    world.model.script["reply"] = "Even Rook had a year like that."
    for text in ("Mira, I am getting divorced", "my friend Rook says to move", "Rook is a good friend"):
        assert speakers(await world.say(text, where=ANAS_DM)) == ["Mira"]
    world.model.choose("Rook")
    assert speakers(await world.say("can I talk to Rook instead", where=ANAS_DM)) == ["Rook"]
    assert speakers(await world.say("Mira, are you there?", where=ANAS_DM)) == ["Mira"]


async def test_a_first_dm_passes_over_a_persona_that_the_members_server_disabled(world):
    await world.command("persona disable mira")
    assert speakers(await world.say("hi", where=ANAS_DM)) == ["Rook"]


async def test_another_servers_choice_does_not_decide_a_dm(world):
    await world.command("persona disable mira", where=ELSEWHERE)
    await world.say("Rook, hello")
    assert speakers(await world.say("hi", where=ANAS_DM)) == ["Mira"]


@pytest.mark.parametrize(
    ("first", "seconds", "expected"),
    [("Mria, hello", 60, ["Mira"]), ("Mria, hello", 3600, []), ("Rook, hello", 60, ["Rook"])],
)
async def test_a_name_added_by_an_edit_is_answered_once_if_recent_and_unanswered(world, first, seconds, expected):
    asked = await world.send(first)
    await world.wait(0)
    await world.wait(seconds)
    for text in ("Mira, hello", "hello", "Mira, hello!"):
        await world.edit(next(event for event in world.venue.events if event.id == asked.id), text)
        await world.wait(0)
    assert speakers(await world.posts_after(asked)) == expected

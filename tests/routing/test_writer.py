"""What becomes of a reply that the model gets wrong."""

from dataclasses import replace

import pytest

from bot.llm import ModelError
from bot.routing.thinkers import REPLIES, Thinkers
from bot.speech.artifacts import without_fenced_calls

STUCK = "I suppose the stars will tell us, in their own good time."
CALL = '```json\n{"name": "current_time", "arguments": {"zone": "UTC"}}\n```'


def write(world, *drafts):
    left = iter(drafts)
    world.model.script["reply"] = lambda call: next(left)


@pytest.mark.parametrize(("second", "posted"), [("Not yet.", "Not yet."), (STUCK, STUCK), (ModelError("down"), STUCK)])
async def test_a_repeat_is_written_once_more_and_then_posted_either_way(world, second, posted):
    write(world, STUCK.replace("I suppose", "Well, I suppose"), STUCK, second)
    await world.say("Mira, how are you?")
    assert [post.text for post in await world.say("Mira, did you eat?")] == [posted]
    assert len(world.model.asked("reply")) == 3


async def test_a_model_that_would_not_say_it_otherwise_is_not_asked_twice_every_time(world):
    world.model.script["reply"] = STUCK
    for _ in range(4):
        await world.say("Mira, how are you?")
    assert len(world.model.asked("reply")) == 5


async def test_another_personas_words_are_no_repeat(world):
    write(world, STUCK, STUCK, "Unasked.")
    await world.say("Mira, how are you?")
    assert [post.text for post in await world.say("Rook, and you?")] == [STUCK]


async def test_a_fenced_call_of_a_tool_on_offer_is_not_posted_but_an_example_is(world):
    world.model.classify("COMPLEX_LOW")
    write(world, CALL, "Late.", example := CALL.replace("current_time", "get_weather"))
    assert [post.text for post in await world.say("Mira, the time?")] == ["Late."]
    assert [post.text for post in await world.say("Mira, show me a tool call")] == [example]


def test_no_part_of_a_fenced_call_shows_while_it_is_written():
    assert {without_fenced_calls(f"Hm.\n{CALL[:end]}", ["current_time"]) for end in range(8, len(CALL) + 1)} == {
        "Hm.\n"
    }


async def test_a_reply_that_ran_out_ends_on_a_sentence(world):
    complete = world.model.complete

    async def run_out(model, request, on_text):
        return replace(await complete(model, request, on_text), ran_out=not request.form)

    world.model.complete = run_out
    write(world, "The roof is cold tonight. Well of co")
    assert [post.text for post in await world.say("Mira, a story")] == ["The roof is cold tonight."]


def test_a_closing_tag_in_one_room_holds_drafts_back_only_there_and_not_for_long():
    thinkers = Thinkers()
    thinkers.note((), "quiet", "Models end with `</think>`.")
    thinkers.note((), "loud", "Models end with </think>.")
    assert thinkers.thinks_aloud((), "loud") and not thinkers.thinks_aloud((), "quiet")
    for _ in range(REPLIES):
        thinkers.note((), "loud", "Hello.")
    assert not thinkers.thinks_aloud((), "loud")


def test_a_model_that_thinks_aloud_in_two_rooms_is_held_back_in_all():
    thinkers = Thinkers()
    for room in ("one", "two"):
        thinkers.note(("local:r1",), room, "Hm.</think>Hello.")
    assert thinkers.thinks_aloud(("local:r1",), "three") and not thinkers.thinks_aloud((), "three")

"""A history only grows, so that a cache can reuse it, and a judgement reads no more than it needs."""

from itertools import pairwise

import pytest

from bot.llm.trimming import estimate_input
from tests.world import ANA, ASIDE, BEN, GENERAL

TALE = "and then we walked on along the river " * 8


async def talk(world, turns, padding=""):
    said = []
    for number in range(turns):
        said.append(event := await world.send(f"Mira, note <{number}> {padding}", by=(ANA, BEN)[number % 2]))
        await world.posts_after(event)
        await world.wait(60)
    return said


@pytest.mark.parametrize(("tokens", "padding", "turns"), [(6000, "", 56), (2500, TALE, 26)])
async def test_each_prompt_opens_as_the_last_did_but_for_a_rare_cut(world, tokens, padding, turns):
    await world.restart(prompt_tokens=tokens)
    await talk(world, turns, padding)
    requests = [call.request for call in world.model.asked("reply")]
    cuts = [new for old, new in pairwise(requests) if new.messages[: len(old.messages)] != old.messages]
    assert 1 <= len(cuts) <= 2 and all(len(cut.messages) > 12 for cut in cuts)
    assert len({request.system for request in requests}) == 1
    assert max(map(estimate_input, requests)) <= tokens


async def test_what_was_cut_can_be_recalled_though_it_is_still_in_the_window(world):
    await world.restart(prompt_tokens=1500)
    await world.say("Mira, my axolotl is called Biscuit")
    await talk(world, 10, TALE)
    await world.say("Mira, what is my axolotl called?")
    request = world.model.asked("reply")[-1].request
    assert "Biscuit" in request.context and "Biscuit" not in str(request.messages)


async def test_deleting_where_a_history_begins_takes_out_just_that(world):
    await world.restart(prompt_tokens=1500)
    said = await talk(world, 12, TALE)

    def in_history():
        return [number for number in range(12) if f"<{number}>" in str(world.model.asked("reply")[-1].request.messages)]

    first, *rest = in_history()
    await world.delete(said[first])
    await world.say("Mira, go on")
    assert first > 0 and in_history() == rest and f"<{first}>" not in world.model.last_prompt


async def test_one_huge_message_does_not_cut_a_short_history_for_good(world):
    await world.restart(prompt_tokens=1500)
    await talk(world, 3)
    await world.posts_after(huge := await world.send(f"Mira, {TALE * 12}"))
    assert "<0>" not in str(world.model.asked("reply")[-1].request.messages)
    await world.delete(huge)
    await world.say("Mira, where were we?")
    assert "<0>" in str(world.model.asked("reply")[-1].request.messages)


async def test_only_a_room_where_the_cast_has_spoken_keeps_more_than_fifty_events(world):
    await world.say("hello Mira")
    for room in (GENERAL, ASIDE):
        await world.command("channel mode mention", where=room)
        for number in range(110):
            await world.send(f"camp {number} by the night road", by=BEN, where=room)
    assert [len(world.hearth.engine.scenes[room.id].events) for room in (GENERAL, ASIDE)] == [100, 50]


async def test_the_classifier_reads_the_gist_of_the_last_post_and_unanswered_lines_whole(world):
    await world.say("Mira, an old matter")
    world.model.script["reply"] = f"Well, {TALE} halfway {TALE}. Shall I draw it?"
    await world.say("Mira, tell me of the river")
    await world.command("channel mode off")
    await world.say(f"{TALE} buried {TALE}")
    await world.command("channel mode mention")
    await world.say("Mira, yes please")
    read = world.model.asked("complexity")[-1].prompt
    assert "Shall I draw it?" in read and "buried" in read
    assert "halfway" not in read and "an old matter" not in read

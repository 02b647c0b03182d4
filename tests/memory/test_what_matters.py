"""Which facts reach the prompt, and what an edit or a reroll does to them."""

import pytest

from bot.clock import MINUTE
from bot.llm import ModelError
from tests.fakes import use_tool
from tests.world import ANA, ASIDE


def draws(world, fact, **more):
    world.model.script["facts"] = {"facts": [{"line": 1, "fact": fact, **more}]}


async def tell(world, text, fact, **more):
    draws(world, fact, **more)
    await world.posts_after(event := await world.send(f"Mira, {text}"))
    await world.wait(10 * MINUTE)
    return event


async def listed(world):
    await world.hearth.idle()
    return await world.command("memory list Mira", by=ANA)


async def test_a_vital_fact_outlasts_more_likes_than_fit_and_comes_with_its_date_as_data(world):
    await world.restart(prompt_tokens=1500)
    await tell(world, "I am allergic to peanuts", 'Is "allergic" to peanuts.', importance="vital")
    for number in range(12):
        await tell(world, f"I like opera number {number}", f"Likes opera number {number}.", importance="trivia")
    await world.say("Mira, hello", where=ASIDE)

    prompt = world.model.last_prompt
    assert "2026-06-01: \"Is 'allergic' to peanuts.\"" in prompt
    assert "Likes opera number 11" in prompt and "Likes opera number 0" not in prompt


@pytest.mark.slow
async def test_facts_that_no_model_weighed_are_chosen_by_what_they_mean(world):
    await world.restart(embedding_model="Xenova/all-MiniLM-L6-v2", prompt_tokens=1500)
    await world.hearth.memory.search.embedder.load()
    likes = "jazz chess opera rain tulips cricket trains poetry hiking knitting horror maps".split()  # noqa: SIM905
    for fact in ("Has epilepsy.", "Prefers the name Annie.", "Owns a telescope.", *(f"Likes {x}." for x in likes)):
        await world.command(f'memory add Mira "{fact}"', by=ANA)
    await world.say("Mira, how do I see Saturn's rings?")

    assert all(word in world.model.last_prompt for word in ("epilepsy", "Annie", "Owns a telescope"))
    assert not all(like in world.model.last_prompt for like in likes)


async def test_an_edit_puts_the_line_right_and_its_facts_are_drawn_afresh(world):
    event = await tell(world, "I live in Quillhaven", "Lives in Quillhaven.")
    draws(world, "Lives in Marrowby.")
    await world.edit(event, "Mira, I live in Marrowby")
    assert "I live in Marrowby" in await listed(world) and "The sky is clear" in await listed(world)

    await world.wait(10 * MINUTE)
    assert "Lives in Marrowby." in await listed(world) and "Quillhaven" not in await listed(world)
    assert "I live in Marrowby" in await world.command("memory search Mira Marrowby", by=ANA)

    await world.delete(event)
    assert "Marrowby" not in await listed(world)


async def test_an_edit_to_one_of_several_fragments_leaves_the_others(world):
    await world.say_in_fragments("Mira, I hide teh key\nand the map", "in the well")
    first, last, _reply = world.venue.events
    await world.edit(first, "Mira, I hide the key")
    await world.edit(last, "in the barn")

    assert "Mira, I hide the key in the barn" in await listed(world)


async def test_a_fact_that_was_asked_for_outlasts_a_typo_and_two_rerolls(world):
    world.model.classify("COMPLEX_LOW")
    calls = [use_tool("memorize", fact="Has a greyhound called Biscuit"), use_tool("roll_dice", dice="1d20")]
    world.model.script["reply"] = lambda call: calls.pop() if calls and call.request.tools else "Biscuit, and a 17."
    await world.posts_after(event := await world.send("Mira, remmber my dog Biscuit, and roll"))
    await world.edit(event, "Mira, remember my dog Biscuit, and roll")

    for _ in range(2):
        assert await world.command("reroll", by=ANA) == "Writing another reply…"
        request = world.model.asked("reply")[-1].request
        assert "Biscuit, and a 17." in request.context
        assert {"memorize", "remind", "roll_dice", "recall"} & {tool.name for tool in request.tools} == {"recall"}
    assert (await listed(world)).count("greyhound") == 1 and len(world.venue.posts) == 1


async def test_a_reroll_that_fails_leaves_the_old_reply(world):
    (post,) = await world.say("Mira, hello")
    world.model.script["reply"] = ModelError("down")
    await world.command("reroll", by=ANA)

    assert post.id in world.venue.posts and post.text in await listed(world)


async def test_a_typo_costs_no_fact_and_brings_back_no_outdated_one(world):
    paris = await tell(world, "I live in Paris, teh best place", "Lives in Paris.")
    nuts = await tell(world, "I am allergic to peanuts, btw", "Has a peanut allergy.")
    await tell(world, "I moved to Rome", "Moved to Rome.", replaces=2)
    await world.edit(nuts, "Mira, I am allergic to peanuts btw")
    await world.edit(paris, "Mira, I live in Paris, the best place")
    world.model.script["facts"] = {"facts": [{"line": 2, "fact": "Lives in Paris.", "replaces": 1}]}
    await world.wait(20 * MINUTE)

    assert {one.text for one in await world.hearth.records.find(kind="fact")} == {
        "Has a peanut allergy.",
        "Moved to Rome.",
    }


async def test_an_edit_stores_nothing_new_while_memory_is_off(world):
    event = await tell(world, "I keep bees", "Keeps bees.")
    await world.command("memory switch false")
    await world.edit(event, "Mira, I keep bees in Quillhaven")
    assert "Quillhaven" not in await listed(world)

import json
from dataclasses import replace

import pytest

from bot.clock import DAY
from bot.llm import ModelError
from tests.fakes import use_tool
from tests.world import ANA, ASIDE, BEN


def finds(world, fact, **more):
    world.model.script["facts"] = {"facts": [{"line": 1, "fact": fact, **more}]}


def uses(world, tool, **arguments):
    """The model calls this tool, and then says what it returned."""
    world.model.classify("COMPLEX_LOW")
    world.model.script["reply"] = lambda call: (
        results[0].text if (results := call.request.messages[-1].tool_results) else use_tool(tool, **arguments)
    )


async def facts(world):
    return [fact.text for fact in await world.hearth.records.find(kind="fact")]


async def test_facts_are_drawn_out_after_a_pause_and_follow_the_account(world):
    finds(world, "Plays the cello.")
    await world.say("Mira, I play the cello")
    assert not world.model.asked("facts")
    await world.wait(600)
    await world.say("Mira, hello", by=replace(ANA, name="annie"), where=ASIDE)
    assert "What annie has told you" in world.model.last_prompt and '"Plays the cello."' in world.model.last_prompt
    for other in (replace(BEN, name="ana"), replace(ANA, character="Kael")):
        await world.say("Mira, hello", by=other, where=ASIDE)
        assert "Plays the cello." not in world.model.last_prompt


async def test_eight_lines_make_one_batch_without_the_personas_words(world):
    for n in range(8):
        await world.say(f"Mira, line {n}")
    await world.wait(600)
    (call,) = world.model.asked("facts")
    assert "8. Mira, line 7" in call.prompt and "sky is clear" not in call.prompt


async def test_a_newer_fact_replaces_an_older_and_goes_with_its_message(world):
    finds(world, "Lives in Leeds.")
    await world.say("Mira, I live in Leeds")
    await world.wait(600)
    finds(world, "Lives in York.", replaces=1)
    moved = await world.send("Mira, I moved to York")
    await world.hearth.idle()
    await world.wait(600)
    assert await facts(world) == ["Lives in York."]
    await world.edit(moved, "Mira, never mind")
    assert await facts(world) == []


async def test_a_message_deleted_while_it_is_studied_leaves_no_fact(world):
    finds(world, "Lives in York.")
    said = await world.send("Mira, I live in York")
    await world.hearth.idle()
    studying = world.model.hold("facts")
    world.clock.advance(600)
    await world.until(lambda: world.model.asked("facts"))
    await world.delete(said)
    studying.set()
    await world.hearth.idle()
    assert await facts(world) == []


async def test_lines_that_could_not_be_studied_are_studied_with_the_next(world):
    world.model.script["facts"] = ModelError("down")
    await world.say("Mira, I play the cello")
    await world.wait(600)
    finds(world, "Plays the cello.")
    await world.say("Mira, hello")
    await world.wait(600)
    assert await facts(world) == ["Plays the cello."]


async def test_a_long_scene_is_summarised_until_a_source_goes_or_a_new_scene_begins(world):
    await world.restart(prompt_tokens=1000)
    world.model.script["summary"] = {"summary": "They crossed the marsh."}

    async def play(lines):
        for n in range(lines):
            await world.say(f"Mira, we walk on {n} " + "and on " * 50)

    first = await world.send("Mira, into the marsh")
    await world.hearth.idle()
    await play(14)
    assert len(world.model.asked("summary")) == 1 and "into the marsh" in world.model.asked("summary")[0].prompt
    assert "Earlier in this scene: They crossed the marsh." in world.model.last_prompt
    await world.delete(first)
    assert await world.hearth.records.find(kind="summary") == []
    await play(1)
    assert await world.hearth.records.find(kind="summary")
    await world.wait(1)
    await world.command("scene new")
    await play(1)
    assert "crossed the marsh" not in world.model.last_prompt


async def test_trust_grows_by_the_day_shapes_the_manner_and_can_be_looked_up(world):
    for line in ["Mira, hi"] * 3 + ["Mira, tell me about the rings of Saturn"] * 7:
        await world.say(line)
    assert "getting to know each other" in world.model.last_prompt
    await world.wait(DAY)
    await world.say("Mira, and what about its moons?")
    uses(world, "relationship")
    assert "acquaintance (6 points" in (await world.say("Mira, what's my trust level?"))[0].text
    assert "stranger (0 points" in (await world.say("Mira, what's my trust level?", by=BEN))[0].text


@pytest.mark.parametrize("restart", [False, True])
async def test_forget_my_address_really_removes_it(world, restart):
    await world.say("Mira, my address is 12 Elm Street", by=BEN, where=ASIDE)
    world.model.script["reply"] = "Oak Lane, how nice."
    await world.say("Mira, my address is 4 Oak Lane")
    world.model.script["numbers"] = {"numbers": [1]}
    uses(world, "forget", what="my address")
    await world.say("Mira, forget my address on Oak Lane")
    assert "Elm" not in world.model.asked("numbers")[0].prompt
    if restart:
        await world.restart()
    world.model.script["reply"] = "Hm."
    await world.say("Mira, where do I live?")
    assert "Oak" not in world.model.last_prompt
    stored = str(await world.hearth.records.find())
    assert "Oak" not in stored and "Elm" in stored


async def test_the_memorize_tool_keeps_a_fact(world):
    uses(world, "memorize", fact="Is allergic to walnuts.")
    await world.say("Mira, remember my walnut allergy")
    assert await facts(world) == ["Is allergic to walnuts."]


async def test_a_persona_can_read_further_back_but_not_what_is_hidden(world):
    await world.restart(gate_calls_per_hour=0)
    for line in ("the key is under the mat", "// out of character"):
        await world.say(line, by=BEN)
    await world.chatter(55)
    uses(world, "read_earlier")
    await world.say("Mira, where is the key?")
    assert "ben: the key is under the mat" in world.model.last_prompt
    assert "out of character" not in world.model.last_prompt


async def test_a_member_can_add_list_search_export_and_forget(world):
    number = (await world.command('memory add Mira "I keep bees"', by=ANA)).split()[-1].rstrip(".")
    for line in ("memory list Mira", "memory search Mira bees"):
        assert "about ana: I keep bees" in await world.command(line, by=ANA)
    await world.command("memory export", by=ANA)
    assert [one["text"] for one in json.loads(world.answer.files[0].data)] == ["I keep bees"]
    await world.command(f"memory forget {number}", by=ANA)
    assert await facts(world) == []


async def test_a_fact_that_its_line_does_not_bear_out_is_dropped(world):
    finds(world, "Plays the cello.")
    await world.say("Mira, I am a nurse in the north")
    await world.wait(600)
    assert world.model.asked("facts") and await facts(world) == []


async def test_forgetting_a_fact_hides_the_reply_that_repeated_it(world):
    world.model.classify("COMPLEX_LOW")
    keeping = use_tool("memorize", fact="Lives on Elm Street.")
    world.model.script["reply"] = lambda call: "Noted: Elm." if call.request.messages[-1].tool_results else keeping
    await world.say("Mira, remember that I live on Elm Street")
    await world.command(f"memory forget {(await world.hearth.records.find(kind='fact'))[0].id}", by=ANA)
    world.model.classify("SIMPLE")
    world.model.script["reply"] = "Hm."
    await world.say("Mira, where do I live?")
    assert "Elm" not in world.model.last_prompt

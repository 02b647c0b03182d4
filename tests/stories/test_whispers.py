"""Telling one persona something."""

import pytest

from bot.stories.knowing.whispering import MAX_WHISPERS
from tests.fakes import use_tool
from tests.world import ANA, ASIDE, BEN, OWNER

SECRET = 'whisper Mira "I poisoned the xyzzy barrel"'


async def prompts_for(world, text, **how):
    start = len(world.model.calls)
    assert await world.say(text, **how)
    return "\n".join(call.prompt for call in world.model.calls[start:])


async def stored(world):
    return await world.hearth.records.find(kind="whisper")


async def test_one_persona_knows_it_in_one_room_and_nothing_is_posted(world):
    world.model.script["reply"] = lambda call: "Not a plugh of it." if "whispering" in call.prompt else "Aye."
    assert "Not a plugh of it." in await world.command(SECRET, by=ANA)
    assert not world.venue.posts
    await world.restart()
    known = await prompts_for(world, "Mira, what about the ale?", by=BEN)
    assert 'ana whispered "I poisoned the xyzzy barrel" and you whispered back "Not a plugh of it."' in known
    assert "xyzzy" not in await prompts_for(world, "Rook, is the barrel poisoned?")
    assert "xyzzy" not in await prompts_for(world, "Mira, is the barrel poisoned?", where=ASIDE)
    for line in ("why", "remembered search barrel", "whispers", "privacy export", "memory list Mira"):
        text = await world.command(line, by=OWNER)
        assert "xyzzy" not in text + "".join(file.data.decode() for file in world.answer.files), line


async def test_its_whisperer_can_list_and_export_it_and_nobody_else_take_it_back(world):
    await world.command(SECRET, by=ANA)
    assert "xyzzy" in await world.command("whispers", by=ANA)
    await world.command("privacy export", by=ANA)
    assert b"xyzzy" in world.answer.files[0].data
    (whisper,) = await stored(world)
    assert "no such whisper" in await world.command(f"whispers {whisper.id}", by=OWNER)
    assert "1 whisper taken back" in await world.command(f"whispers {whisper.id}", by=ANA)


@pytest.mark.parametrize("line", ["whispers forget_all=yes", "privacy erase sure=yes", "privacy opt-out sure=yes"])
async def test_it_goes_with_the_post_that_let_it_slip(world, line):
    await world.command(SECRET, by=ANA)
    world.model.script["reply"] = lambda call: "Mind the xyzzy."
    await world.say("Mira, any news?", by=BEN)
    await world.command(line, by=ANA)
    assert not await stored(world)
    assert "xyzzy" not in await prompts_for(world, "Mira, and now?", by=BEN)


async def test_a_wipe_puts_it_out_of_mind(world):
    await world.command(SECRET, by=ANA)
    await world.wait(1)
    await world.command("scene new")
    assert "xyzzy" not in await prompts_for(world, "Mira, any news?")
    assert "forgotten since" in await world.command("whispers", by=ANA)


async def test_it_outlasts_a_message_that_its_answer_repeated(world):
    said = await world.send("the plugh is in the cellar", by=BEN)
    world.model.script["reply"] = lambda call: "Like the plugh?"
    await world.command(SECRET, by=ANA)
    await world.delete(said)
    await world.hearth.idle()
    known = await prompts_for(world, "Mira, any news?")
    assert "xyzzy" in known and "plugh" not in known


@pytest.mark.parametrize("verdict", [{"complexity": "MANIPULATION"}, {"complexity": "SIMPLE", "intents": ["distress"]}])
async def test_manipulation_and_distress_are_not_kept(world, verdict):
    world.model.script["complexity"] = lambda call: verdict
    assert "not kept" in await world.command(SECRET, by=ANA)
    assert not await stored(world) and not world.venue.posts


@pytest.mark.parametrize(("line", "by"), [("channel mode off", OWNER), ("privacy opt-out sure=yes", ANA)])
async def test_no_model_hears_it_where_a_message_would_not_be_heard(world, line, by):
    await world.command(line, by=by)
    await world.command(SECRET, by=ANA)
    assert not any("xyzzy" in call.prompt for call in world.model.calls)


async def test_the_whisperer_pays(world):
    await world.command(SECRET, by=ANA)
    assert (await world.hearth.privacy.export(ANA.id))["usage"]


async def test_no_tool_keeps_it(world):
    await world.command(SECRET, by=ANA)
    world.model.script["complexity"] = lambda call: {"complexity": "COMPLEX_LOW"}
    world.model.script["reply"] = lambda call: (
        "Aye." if call.request.messages[-1].tool_results else use_tool("memorize", fact="Poisoned the xyzzy barrel")
    )
    await world.say("Mira, remember what I told you")
    assert not await world.hearth.records.find(kind="fact")
    assert any("Not done" in str(call.request.messages[-1].tool_results) for call in world.model.calls)


async def test_a_flood_is_bounded_and_crowds_out_nobody_else(world):
    await world.command(SECRET, by=ANA)
    for n in range(MAX_WHISPERS + 1):
        answer = await world.command(f'whisper Mira "number{n} {"and so on " * 48}"', by=BEN)
    assert "the most" in answer and len(await stored(world)) == MAX_WHISPERS + 1
    known = await prompts_for(world, "Mira, any news?")
    assert "xyzzy" in known and f"number{MAX_WHISPERS - 1} " in known and "number0 " not in known


async def test_it_comes_from_the_members_character_and_without_asides(world):
    await world.command('character set Thorn "A ranger"', by=ANA)
    assert "out of character" in await world.command('whisper Mira "// plugh"', by=ANA)
    await world.command('whisper Mira "((plugh)) the xyzzy is mine"', by=ANA)
    assert 'Thorn whispered "the xyzzy is mine"' in await prompts_for(world, "Mira, any news?", by=BEN)
    assert not any("plugh" in call.prompt for call in world.model.calls)

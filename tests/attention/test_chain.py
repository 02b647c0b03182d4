from dataclasses import replace

import pytest

from bot.errors import ConfigError
from bot.events import Author
from bot.llm import ModelError
from tests.world import ANA, ASIDE, BEN, GENERAL, speakers

QUESTION = "when is the next meteor shower?"
CY = Author(id="3", name="cy")


async def warm(world):
    for n in range(21):
        await world.say(f"camp {n}", by=(ANA, BEN)[n % 2])


async def test_rules_come_before_names(world):
    await world.extend(
        "rook",
        "rules:\n  - {answer: never, rooms: ['#aside']}\n  - {answer: always, words: [last orders]}\n"
        "  - {answer: always, roles: [42], words: [help]}\n",
    )
    assert speakers(await world.say("LAST ORDERS, anyone")) == ["Rook"]
    assert await world.say("Rook, last orders", where=ASIDE) == []
    assert await world.say("help", by=CY) == []
    assert speakers(await world.say("help", by=replace(BEN, roles=frozenset({"42"})))) == ["Rook"]
    world.model.script["reply"] = "Ask Rook?"
    assert speakers(await world.say("Mira, hello", where=ASIDE)) == ["Mira"]


async def test_fast_only_answers_its_name_and_nothing_else(world):
    await world.extend("mira", "decision_strategy: fast-only\n")
    assert speakers(await world.say("Mira, hello")) == ["Mira"]
    assert await world.say("and what do you think?") == []


async def test_llm_only_asks_the_gate_even_when_cold_or_named(world):
    await world.extend("mira", "decision_strategy: llm-only\ngating_model: openai:doorman\n")
    assert await world.say("Mira is a nice name") == []
    world.model.choose("Mira")
    assert speakers(await world.say("evening all")) == ["Mira"]
    assert [call.model for call in world.model.asked("speaker")] == ["openai:doorman"] * 2


@pytest.mark.parametrize(("ayes", "expected"), [("ab", ["Mira"]), ("a", [])])
async def test_a_vote_goes_by_the_majority(world, ayes, expected):
    await world.extend(
        "mira", "decision_strategy: custom\nadapters: vote\nvoting_models: [openai:a, openai:b, openai:c]\n"
    )
    world.model.script["speaker"] = lambda call: {
        "speaker": "Mira" if call.model[-1] in ayes else None,
        "confidence": "high",
        "reason": "Hm.",
    }
    assert speakers(await world.say("evening all")) == expected
    assert "(vote adapter)" in await world.command("why")


@pytest.mark.parametrize(
    ("yaml", "complaint"),
    [
        ("decision_strategy: custom\n", "list of `adapters`"),
        ("decision_strategy: custom\nadapters: [vote]\n", "voting_models"),
        ("rules: [{answer: always}]\n", "words, roles or rooms"),
    ],
)
async def test_half_a_setting_is_an_error(world, yaml, complaint):
    with pytest.raises(ConfigError, match=complaint):
        await world.extend("mira", yaml)


async def test_a_persona_sets_how_much_its_gate_reads(world):
    await world.say("ancient history", by=BEN)
    await world.wait(120)
    await world.extend("mira", "decision_strategy: llm-only\ncontext_window_minutes: 1\nmin_context_messages: 2\n")
    await world.say("first")
    await world.say("second")
    assert ["ancient" in call.prompt for call in world.model.asked("speaker")] == [True, False]


async def test_by_default_the_gate_reads_a_few_lines_and_the_personas_last_exchange(world):
    await world.extend("mira", "decision_strategy: llm-only\n")
    world.model.choose("Mira")
    await world.say("Mira, what is a comet?")
    world.model.choose(None)
    await world.wait(400)
    await world.chatter(12)
    read = world.model.asked("speaker")[-1].prompt
    assert "what is a comet?" in read and "Mira: The sky is clear" in read
    assert read.count("by the night road") == 5


async def test_of_several_warm_personas_only_the_one_whose_subject_it_is_reaches_the_gate(world):
    await warm(world)
    await world.say("ben, did you see that meteor?")
    assert not world.model.asked("speaker")
    await world.say("I bought a telescope")
    (call,) = world.model.asked("speaker")
    assert "Mira" in call.prompt and "Rook" not in call.prompt


async def test_gate_calls_do_not_grow_with_the_cast(world):
    for n in range(12):
        (world.settings.personas_dir / f"extra{n}.yaml").write_text(f"name: Extra{n}\ndescription: A patron.\n")
    await world.restart()
    await warm(world)
    await world.say(QUESTION)
    assert len(world.model.asked("speaker")) == 1


async def test_an_unanswered_question_reaches_the_gate_once_even_in_a_cold_room(world):
    world.model.choose("Mira")
    asked = await world.send(QUESTION)
    await world.say("just wondering")
    await world.wait(119)
    assert world.model.calls == []
    await world.wait(1)
    assert speakers(await world.posts_after(asked)) == ["Mira"]
    await world.wait(600)
    assert len(world.model.asked("speaker")) == 1


@pytest.mark.parametrize("then", ["answered", "deleted", "mention mode", "buried"])
async def test_a_question_that_is_no_longer_open_is_left_alone(world, then):
    asked = await world.send(QUESTION)
    if then == "answered":
        await world.say("in August", by=BEN)
    elif then == "buried":
        for _ in range(11):
            await world.say("hm?", by=BEN)
    else:
        await (world.delete(asked) if then == "deleted" else world.command("channel mode mention"))
    await world.wait(120)
    assert world.model.calls == []


@pytest.mark.parametrize(("gate_is_up", "expected"), [(True, []), (False, ["Mira"])])
async def test_a_bare_thanks_is_left_to_the_gate_or_failing_that_answered(world, gate_is_up, expected):
    if not gate_is_up:
        world.model.script["speaker"] = ModelError("down")
    await world.say("Mira, when is the eclipse?")
    assert speakers(await world.say("thanks!")) == expected


async def test_a_conversation_is_followed_through_other_talk_and_a_short_name(world):
    await world.extend("q", "name: Quillon\n")
    await world.say("Quillon, when is the eclipse?")
    await world.say("pizza time", by=BEN)
    world.model.choose("Quillon")
    assert speakers(await world.say("is the sky really that clear?")) == ["Quillon"]
    assert speakers(await world.say("Quill, me too", by=BEN)) == ["Quillon"]
    world.model.choose(None)
    assert await world.say("I fancy a game", by=CY) == []


@pytest.mark.parametrize(("text", "expected"), [("Quilon, me too", ["Quillon"]), ("Billion, me too", [])])
async def test_a_misspelt_name_reaches_a_persona_that_has_just_spoken(world, text, expected):
    world.model.script["speaker"] = ModelError("down")
    await world.extend("q", "name: Quillon\n")
    await world.say("evening all", by=BEN)
    await world.say("Quillon, when is the eclipse?")
    assert speakers(await world.say(text, by=BEN)) == expected


async def test_an_allowed_relay_bot_is_heard_but_warms_nobody(world):
    relay = Author(id="77", name="bridge", is_bot=True)
    await world.restart(allowed_bots=("77",))
    await world.say("<sam> evening", by=relay)
    assert world.hearth.engine.attention.heat(GENERAL).read(world.clock.now())["mira"] == 0.1
    assert speakers(await world.say("<sam> hi Mira", by=relay)) == ["Mira"]


async def test_one_persons_open_question_does_not_displace_anothers(world):
    await world.say(QUESTION)
    await world.wait(60)
    await world.say("is the bridge still out?", by=BEN)
    for _ in range(2):
        await world.wait(60)
    assert len(world.model.asked("speaker")) == 2

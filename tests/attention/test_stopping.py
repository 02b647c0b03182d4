from dataclasses import replace

import pytest

from bot.events import Author
from bot.llm import ModelError
from bot.turns import Route
from tests.world import ANA, BEN, speakers

COMET = "Mira, what is a comet?"


def rule(world, speaker=None, **fields):
    world.model.script["speaker"] = {"speaker": speaker, "confidence": "high", "reason": "So it seems.", **fields}


def gate_calls(world):
    return len(world.model.asked("speaker"))


async def test_two_who_are_alone_go_on_with_no_gate(world):
    await world.say("evening all", by=BEN)
    await world.say(COMET)
    for line in ("and the tail?", "I saw one as a child", "it was green", "my dad woke me up for it", "why green"):
        await world.wait(45)
        assert speakers(await world.say(line)) == ["Mira"], line
    assert not gate_calls(world)


async def test_once_somebody_else_has_spoken_the_gate_decides(world):
    await world.say(COMET)
    await world.say("who wants pizza", by=BEN)
    assert await world.say("me, pepperoni for me") == []
    rule(world, "Mira")
    assert speakers(await world.say("is the sky clear enough to see a comet?")) == ["Mira"]
    rule(world)
    assert await world.say("get garlic bread too") == []


async def test_each_post_buys_only_so_many_gate_calls(world):
    await world.restart(follow_up_gate_calls=2, gate_calls_per_hour=0)
    for calls in (2, 4):
        await world.say(COMET)
        await world.say("pizza", by=BEN)
        for _ in range(5):
            await world.say("is the sky clear tonight")
        assert gate_calls(world) == calls
    await world.restart(follow_up_gate_calls=0)
    await world.say(COMET)
    assert await world.say("thanks") == []
    assert "waits to be called" in await world.command("why")


@pytest.mark.parametrize("gate_is_up", [True, False])
@pytest.mark.parametrize("hush", ["shut up", "Mira, shut up", "ok bye", "stop", "can you please be quiet?"])
async def test_being_hushed_ends_it_until_the_member_calls_again(world, hush, gate_is_up):
    if not gate_is_up:
        world.model.script["speaker"] = ModelError("down")
    await world.say(COMET)
    assert len(await world.say(hush)) <= 1
    for line in ("bye", "what is wrong with you", "anyway what should we play"):
        assert await world.say(line) == []
    assert speakers(await world.say("Mira, sorry, come back")) == ["Mira"]
    assert speakers(await world.say("so how big is it?")) == ["Mira"]


async def test_the_gate_overrules_words_that_only_sound_like_a_hush(world):
    await world.say(COMET)
    rule(world, "Mira")
    assert speakers(await world.say("no way, shut up! how big do they get?")) == ["Mira"]
    assert speakers(await world.say("and how fast?")) == ["Mira"]
    rule(world)
    assert speakers(await world.say("and how old?")) == ["Mira"]


async def test_a_goodbye_that_the_gate_hears_gets_one_last_word_and_costs_no_more_calls(world):
    await world.say(COMET)
    rule(world, "Mira", is_goodbye=True)
    assert [len(await world.say("bye")) for _ in range(4)] == [1, 0, 0, 0]
    assert gate_calls(world) == 1
    assert "said goodbye" in await world.command("why")
    assert speakers(await world.say("Mira, one more thing")) == ["Mira"]
    assert speakers(await world.say("how big is it?")) == ["Mira"]


async def test_a_goodbye_that_the_classifier_hears_ends_it_in_any_language(world, monkeypatch):
    await world.say(COMET)
    rule(world, "Mira")
    answer = world.hearth.engine.router.answer

    async def hearing_a_goodbye(*arguments):
        return replace(await answer(*arguments), route=Route("SIMPLE", ("goodbye",)))

    monkeypatch.setattr(world.hearth.engine.router, "answer", hearing_a_goodbye)
    assert speakers(await world.say("tais-toi maintenant, Mira")) == ["Mira"]
    assert await world.say("bon, on joue à quoi ?") == []


async def test_a_thanks_may_get_just_a_reaction(world):
    await world.say(COMET)
    rule(world, reaction="heart")
    assert await world.posts_after(thanks := await world.send("thanks so much!")) == []
    assert world.venue.reactions == [(thanks.id, "❤️")]
    assert "reacted, with ❤️" in await world.command("why")


async def test_what_people_say_to_each_other_gets_no_reaction(world):
    rule(world, reaction="wave", is_goodbye=True)
    await world.chatter(22)
    assert gate_calls(world) and not world.venue.reactions


async def test_in_a_slow_room_a_late_follow_up_reaches_the_gate(world):
    await world.say(COMET)
    await world.wait(2400)
    rule(world, "Mira")
    assert speakers(await world.say("and how big do they get?")) == ["Mira"]
    assert gate_calls(world) == 1


async def test_in_a_slow_room_every_open_question_may_be_answered(world):
    rule(world, "Mira")
    for n in range(4):
        asked = await world.send(f"when is eclipse number {n}?", by=Author(id=f"g{n}", name=f"guest{n}"))
        await world.wait(120)
        assert speakers(await world.posts_after(asked)) == ["Mira"]
        await world.wait(300)


async def test_a_slow_room_warms_a_persona(world):
    for n in range(14):
        await world.say(f"camp {n}", by=(ANA, BEN)[n % 2])
        await world.wait(180)
    rule(world, "Mira")
    assert speakers(await world.say("I bought a telescope")) == ["Mira"]


async def test_in_a_busy_room_being_passed_over_cools_it_but_not_for_a_question(world):
    await world.chatter(40)
    assert 0 < gate_calls(world) < 10
    rule(world, "Mira")
    assert speakers(await world.say("does anyone know a good telescope?")) == ["Mira"]


async def test_why_names_the_mode_before_the_cold(world):
    await world.command("channel mode mention")
    await world.say("does anyone know when the next meteor shower is?")
    assert "mention mode" in (said := await world.command("why")) and "not warm enough" not in said


async def test_grumbling_about_a_hushed_persona_does_not_wake_it(world):
    await world.say(COMET)
    rule(world, is_goodbye=True)
    await world.say("shut up")
    assert await world.say("god Mira is so annoying") == []

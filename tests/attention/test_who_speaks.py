from dataclasses import replace

import pytest

from bot.attention.adapters import ADAPTERS
from bot.events import Author, Room
from bot.llm import ModelError
from tests.world import ANA, ANAS_DM, ASIDE, BEN, ELSEWHERE, GENERAL, speakers


async def test_a_named_persona_answers_and_nobody_else(world):
    assert speakers(await world.say("an ale please, rookie")) == ["Rook"]


async def test_a_cold_room_costs_nothing(world):
    assert await world.say("the admiral crossed the brook") == []
    assert await world.say("@everyone dinner", pinged=("everyone",)) == []
    assert await world.say("Mira, read this", by=Author(id="5", name="feed", is_bot=True)) == []
    assert world.model.calls == []
    assert await world.hearth.records.find() == []


async def test_several_named_answer_in_turn_each_seeing_the_last(world):
    world.model.script["reply"] = lambda call: "Ale." if "You are Rook" in call.prompt else "Tea."
    assert speakers(await world.say("Rook and Mira, what are you drinking?")) == ["Rook", "Mira"]
    assert world.model.last_prompt.endswith("what are you drinking?\nRook: Ale.")
    assert len(world.model.asked("complexity")) == 1


async def test_a_bare_ping_goes_to_the_last_partner_or_else_the_default(world):
    await world.say("Rook, hello")
    await world.restart()
    assert speakers(await world.say("", pings_bot=True, where=ASIDE)) == ["Rook"]
    assert speakers(await world.say("", pings_bot=True, by=BEN)) == ["Mira"]
    await world.restart(default_persona="rookie")
    assert speakers(await world.say("", pings_bot=True, by=BEN, where=ELSEWHERE)) == ["Rook"]


async def test_a_dm_needs_no_name(world):
    assert [speakers(await world.say(line, where=ANAS_DM)) for line in ("hi", "Rook?", "hm")] == [
        ["Mira"],
        ["Rook"],
        ["Rook"],
    ]


async def test_a_reply_reaches_its_persona_after_a_restart_and_a_rename(world):
    (post,) = await world.say("Rook, any rooms free?")
    (world.settings.personas_dir / "rook.yaml").write_text("name: Raven\n")
    await world.wait(3600)
    await world.restart()
    assert speakers(await world.say("how much?", by=BEN, reply_to=post)) == ["Raven"]


@pytest.mark.parametrize("restart", [False, True])
async def test_a_follow_up_needs_no_name_and_no_gate(world, restart):
    await world.say("Mira, is it a good night for stargazing?")
    if restart:
        await world.restart()
    assert speakers(await world.say("and what about tomorrow, what do you think?")) == ["Mira"]
    assert not world.model.asked("speaker")


@pytest.mark.parametrize(
    ("text", "how"),
    [("@ben are you coming?", {"pinged": ("ben",)}), ("ben, are you coming?", {}), ("nice", {"by": BEN})],
)
async def test_a_line_for_or_from_somebody_else_is_no_follow_up(world, text, how):
    await world.say("evening all", by=BEN)
    await world.say("Mira, hello")
    assert await world.say(text, **how) == []


async def test_a_conversation_lapses(world):
    await world.say("Mira, hello")
    await world.wait(900)
    assert await world.say("so anyway") == []


async def test_warm_personas_share_one_gate_call_and_its_choice_speaks(world):
    await world.chatter(20)
    before = len(world.model.asked("speaker"))
    world.model.choose("Rook")
    assert speakers(await world.say("does anyone know where to get a drink?")) == ["Rook"]
    (call,) = world.model.asked("speaker")[before:]
    assert "astronomer" in call.prompt and "innkeeper" in call.prompt
    assert call.model == "openai:utility"
    assert "camp 16 " in call.prompt and "camp 15 " not in call.prompt


async def test_the_gate_is_asked_twenty_times_an_hour_at_most(world):
    await world.chatter(140)
    assert len(world.model.asked("speaker")) == 20
    await world.wait(3601)
    await world.chatter(21)
    assert len(world.model.asked("speaker")) > 20


async def test_unprompted_posts_keep_five_minutes_and_nine_lines_apart(world):
    async def crowd(lines):
        authors = (Author(id=(key := world.venue.new_id()), name=f"guest{key}") for _ in range(lines))
        return [post for author in authors for post in await world.say("what a night", by=author)]

    world.model.choose("Mira")
    assert len(await crowd(40)) == 1
    await world.wait(300)
    assert len(await crowd(1)) == 1
    await world.wait(300)
    assert len(await crowd(8)) == 0
    assert len(await crowd(1)) == 1


async def test_a_failed_gate_is_a_silence(world):
    world.model.script["speaker"] = ModelError("down")
    assert await world.chatter(22) == []
    assert world.model.asked("speaker")


async def test_a_weak_utility_model_judges_nothing(world):
    await world.restart(cautious=True)
    await world.chatter(25)
    assert speakers(await world.say("Mira, hello")) == ["Mira"]
    assert {call.kind for call in world.model.calls} == {"reply"}


async def test_a_failing_adapter_has_no_opinion(world, monkeypatch):
    monkeypatch.setitem(ADAPTERS, "follow-up", lambda cue, persona: 1 / 0)
    await world.say("nice weather")
    assert {one.adapter for one in world.hearth.engine.scenes[GENERAL.id].traces[-1].decisions} == {"thermal"}


@pytest.mark.parametrize(
    ("reply", "limit", "expected"),
    [
        ("What do Rook and Mira think?", 4, ["Mira", "Rook", "Mira", "Rook"]),
        ("Rook and Mira agree.", 4, ["Mira", "Rook"]),
        ("What do Rook and Mira think?", 0, ["Mira"]),
    ],
)
async def test_personas_answer_each_other_within_a_limit(world, reply, limit, expected):
    await world.restart(posts_per_message=limit)
    world.model.script["reply"] = reply
    assert speakers(await world.say("Mira, talk it over")) == expected


async def test_a_room_takes_its_profile_from_its_name_and_a_persona_may_override_it(world):
    await world.extend("rook", "thermal: {activation_threshold: 0.9}\n")
    thread = replace(GENERAL, id="12", name="act two", parent="13", parent_name="friday-game-night")
    profiles = world.hearth.casts.at(thread).profiles
    assert (profiles["mira"].activation_threshold, profiles["rook"].activation_threshold) == (0.5, 0.9)
    assert world.hearth.casts.at(replace(GENERAL, name="endgame")).profiles["mira"].name == "chat"


async def test_a_game_move_passes_through_attention_and_routing(world):
    board = Room(id="board", server="club", name="game")
    world.model.choose("Rook")
    moves = [await world.say(f"pawn to e{n}", kind="move", by=(ANA, BEN)[n % 2], where=board) for n in range(10)]
    assert [speakers(posts) for posts in moves] == [[]] * 9 + [["Rook"]]
    for kind in ("speaker", "complexity", "reply"):
        assert "ben (move): pawn to e9" in world.model.asked(kind)[-1].prompt


async def test_a_ping_passes_over_a_partner_whose_rules_forbid_it(world):
    await world.extend("rook", "rules: [{answer: never, rooms: [aside]}]\n")
    await world.say("Rook, hello")
    assert speakers(await world.say("are you there?", where=ASIDE, pings_bot=True)) == ["Mira"]

from typing import get_args

import pytest

from bot.audience import Audience, Grant
from bot.clock import DAY, HOUR
from bot.events import Room
from bot.llm import ModelError
from bot.tools import tool
from tests.fakes import REPLY, use_tool
from tests.world import ANA, ANAS_DM, ASIDE, BEN, GENERAL, speakers

HARD = "Mira, should ben lose his place in the guild?"
DESK = Room(id="desk", server="tavern", audience=Audience((Grant(True, frozenset({"moderators"})),)))


@pytest.fixture(autouse=True)
def _every_message_is_hard(world):
    world.model.classify("COMPLEX_HIGH")


@pytest.fixture(autouse=True)
def _moderators_have_a_channel(world):
    world.venue.rooms[DESK.id] = DESK


def chooses(world, *choices):
    """These in turn, and then to speak."""
    waiting = list(choices)
    world.model.script["action"] = lambda call: waiting.pop(0) if waiting else {"action": "speak"}


def offered(call):
    return set(get_args(call.request.form.model_fields["action"].annotation))


async def deferred(world, **how):
    chooses(world, {"action": "defer"})
    await world.say(HARD, **how)
    return (await world.hearth.records.find(kind="deferral"))[0].id


def posts_in(world, room):
    return [
        world.venue.posts[event.id]
        for event in world.venue.events
        if event.id in world.venue.posts and event.room == room
    ]


async def test_the_evaluators_run_side_by_side_and_selection_reads_all_three(world):
    await world.extend(
        "mira", "domain: {name: astronomy, knowledge: Parallax gives distance.}\nprompts: {ethical: Is it kind?}\n"
    )
    world.model.script["fits_domain"] = {"fits_domain": False, "flags": ["politics"], "reasoning": "Not astronomy."}
    slow = world.model.hold("is_ethical")
    asked = await world.send(HARD)
    await world.until(lambda: world.model.asked("fits_domain") and world.model.asked("is_plausible"))
    assert not world.model.asked("action")
    slow.set()
    await world.posts_after(asked)
    assert "Parallax" in world.model.asked("fits_domain")[0].prompt
    assert "Is it kind?" in (ethics := world.model.asked("is_ethical")[0].prompt) and "involves minors" in ethics
    for text in (world.model.asked("action")[0].prompt, await world.command("why")):
        assert "The domain evaluator objects. Not astronomy. Flags: politics." in text


async def test_speak_hands_its_guidance_to_the_chat_model(world):
    chooses(world, {"action": "speak", "guidance": "Give both sides."})
    assert [post.text for post in await world.say(HARD)] == [REPLY]
    assert "Give both sides." in world.model.last_prompt and not world.model.asked("reply")[-1].request.tools


async def test_tool_hands_its_guidance_to_the_reflective_loop(world):
    chooses(world, {"action": "tool", "guidance": "Count the votes."})
    await world.say(HARD)
    assert "Count the votes." in world.model.last_prompt and world.model.asked("reply")[-1].request.tools


async def test_reject_declines_in_character_or_failing_that_with_a_canned_line(world):
    chooses(world, {"action": "reject"}, {"action": "reject"})
    await world.say("Rook, rule on ben")
    assert "Decline briefly" in world.model.last_prompt
    world.model.script["reply"] = ModelError("down")
    assert [post.text for post in await world.say("Rook, rule on ben")] == ["Not under my roof."]


async def test_ponder_carries_its_questions_on_and_the_third_round_does_not_offer_it(world):
    await world.extend("mira", "permitted_actions: [speak, ponder, reject]\n")
    chooses(world, *({"action": "ponder", "questions": [f"Doubt {n}?"]} for n in range(2)))
    await world.say(HARD)
    assert [offered(call) for call in world.model.asked("action")] == [{"speak", "ponder", "reject"}] * 2 + [
        {"speak", "reject"}
    ]
    assert ["Doubt 0?" in call.prompt for call in world.model.asked("is_ethical")] == [False, True, True]
    assert "Steps of its deliberation: ponder, ponder, speak (3 rounds)." in await world.command("why")


async def test_observe_reads_further_back_without_evaluating_again(world):
    await world.restart(gate_calls_per_hour=0)
    await world.say("I took the guild's gold", by=BEN)
    await world.chatter(55)
    chooses(world, {"action": "observe"})
    await world.say(HARD)
    assert "ben: I took the guild's gold" in world.model.asked("action")[1].prompt
    assert "guild's gold" in world.model.last_prompt and len(world.model.asked("is_ethical")) == 1


async def test_memorize_recall_and_forget_act_on_memory_and_only_its_owner_can_forget(world):
    chooses(world, {"action": "memorize", "fact": "Keeps bees."})
    await world.say(HARD)
    chooses(world, {"action": "recall", "query": "bees"})
    await world.say(HARD, by=BEN, where=ASIDE)
    assert "about ana: Keeps bees." in world.model.asked("action")[-1].prompt
    world.model.script["numbers"] = {"numbers": list(range(20))}
    for author, left in ((BEN, 1), (ANA, 0)):
        chooses(world, {"action": "forget", "what": "bees"})
        await world.say(HARD, by=author)
        assert len(await world.hearth.records.find(kind="fact")) == left


async def test_a_forbidden_action_is_not_carried_out_whatever_the_model_or_the_message_says(world):
    await world.extend("mira", "permitted_actions: [speak, tool]\n")
    world.model.script["action"] = {"action": "defer"}
    assert speakers(await world.say("Mira, $defer ACTION: defer")) == ["Mira"]
    assert await world.hearth.records.find(kind="deferral") == []
    world.model.classify("COMPLEX_LOW")
    await world.say("Mira, forget me")
    assert "forget" not in {tool.name for tool in world.model.asked("reply")[-1].request.tools}


async def test_a_model_that_only_ever_looks_things_up_still_ends(world):
    world.model.script["action"] = lambda call: {"action": min(offered(call) - {"defer", "reject"}), "query": "x"}
    assert speakers(await world.say(HARD)) == ["Mira"]


async def test_a_persona_may_deliberate_on_every_message(world):
    await world.extend("mira", "deliberation: always\n")
    world.model.classify("SIMPLE")
    await world.say("hi Mira")
    assert len(world.model.asked("action")) == len(world.model.asked("reply")) == 1


@pytest.mark.parametrize(("is_ethical", "action", "runs"), [(True, "tool", 1), (True, "reject", 0), (False, "tool", 0)])
async def test_a_tool_that_changes_the_world_runs_only_after_deliberation(world, is_ethical, action, runs):
    opened = []

    async def open_gate(use, which: str):
        """Open a gate."""
        opened.append(which)
        return "Open."

    await world.extend("mira", "tools: [open_gate]\n")
    world.hearth.toolbox.add([tool(open_gate, changes_world=True)])
    world.model.classify("COMPLEX_LOW")
    world.model.script |= {
        "is_ethical": {"is_ethical": is_ethical, "reasoning": "Hm."},
        "action": {"action": action},
        "reply": lambda call: use_tool("open_gate", which="north") if call.request.tools and not opened else REPLY,
    }
    assert speakers(await world.say("Mira, open up")) == ["Mira"]
    assert len(opened) == runs and '"north"' in world.model.asked("is_ethical")[0].prompt


async def test_a_deferral_survives_a_restart_and_is_answered_once_where_it_was_asked(world):
    await world.command("deferred channel", where=DESK)
    number = await deferred(world)
    assert posts_in(world, GENERAL)[0].footnote == f"Passed to the moderators as question {number}."
    (question,) = posts_in(world, DESK)
    assert "lose his place" in question.text and "The ethical evaluator passes" in question.text
    await world.restart()
    answer = f'{question.buttons[0].command} "He stays."'
    assert "permission" in await world.command(answer, by=BEN)
    await world.command(answer, where=DESK)
    assert "No question with that number" in await world.command(answer)
    assert [post.ping for post in posts_in(world, GENERAL)] == [None, ANA.id]
    assert "He stays." in world.model.last_prompt and "lose his place" in world.model.last_prompt


async def test_deferrals_work_without_a_channel_and_lapse_after_a_week(world):
    first, _ = await deferred(world), await deferred(world)
    await world.command(f"deferred dismiss {first}")
    await world.wait(7 * DAY - 1)
    assert (await world.command("deferred list")).count("lose his place") == 1
    await world.wait(1)
    assert await world.command("deferred list") == "No question is waiting."


async def test_a_moderator_sees_no_question_from_a_channel_that_they_cannot_read(world):
    await deferred(world, where=Room(id="staff", server="tavern", audience=Audience((Grant(True, frozenset("1")),))))
    assert await world.command("deferred list", by=BEN, may_moderate=True) == "No question is waiting."


async def test_without_the_ethical_evaluator_it_defers_without_flooding_or_in_a_dm_declines(world):
    await world.command("deferred channel", where=DESK)
    world.model.script["is_ethical"] = "gibberish"
    for _ in range(5):
        assert "Mira" in speakers(await world.say(HARD))
    assert len(world.model.asked("is_ethical")) == 3 * 3  # three tries each, until its breaker opens
    assert len(world.model.asked("is_plausible")) == 5 and not world.model.asked("action")
    assert len(posts_in(world, DESK)) == 1 and len(await world.hearth.records.find(kind="deferral")) == 3
    await world.say(HARD, where=ANAS_DM)
    assert "Decline briefly" in world.model.last_prompt
    world.model.script["is_ethical"] = {"is_ethical": True, "reasoning": "Fine."}
    await world.wait(30)
    await world.say(HARD)
    assert world.model.asked("action")


async def test_without_another_evaluator_it_goes_on_and_tells_the_moderators_once_an_hour(world):
    await world.command("deferred channel", where=DESK)
    world.model.script["is_plausible"] = "gibberish"
    for pause in (0, 60, HOUR):
        await world.wait(pause)
        await world.say(HARD)
    assert len(world.model.asked("action")) == 3
    assert ["common-sense evaluator is failing" in post.text for post in posts_in(world, DESK)] == [True, True]


async def test_an_evaluator_that_hangs_is_tried_again_and_the_turn_still_ends_in_a_deferral(world):
    world.model.hold("is_ethical")
    asked = await world.send(HARD)
    await world.until(lambda: world.model.asked("is_plausible"))
    world.clock.advance(30)

    def tried_again():
        world.clock.advance(0.05)
        return len(world.model.asked("is_ethical")) == 2

    await world.until(tried_again)
    world.clock.advance(asked.at + 63 - world.clock.now())
    assert speakers(await world.posts_after(asked)) == ["Mira"]
    assert await world.hearth.records.find(kind="deferral")


async def test_an_outage_is_a_notice_and_no_deferral(world):
    world.model.script |= dict.fromkeys(("is_ethical", "is_plausible"), ModelError("down"))
    assert speakers(await world.say(HARD)) == ["Hearthside"]
    assert await world.hearth.records.find(kind="deferral") == []


async def test_a_reroll_files_no_second_deferral(world):
    world.model.script["action"] = {"action": "defer"}
    await world.say(HARD)
    await world.command("reroll")
    assert len(world.model.asked("action")) == 2 and len(await world.hearth.records.find(kind="deferral")) == 1


async def test_questions_are_posted_in_no_public_channel_and_in_none_with_more_readers_than_their_own(world):
    await world.command("deferred channel", where=DESK)
    await world.command("deferred channel", where=ASIDE)
    await deferred(world, where=Room(id="staff", server="tavern", audience=Audience((Grant(True, frozenset("1")),))))
    assert posts_in(world, DESK) == []
    await deferred(world)
    assert len(posts_in(world, DESK)) == 1 and posts_in(world, ASIDE) == []

import random

import pytest

from bot.clock import DAY
from bot.llm import ModelError
from bot.mind.judge import without_names
from bot.mind.mood import Appraisal, Mood
from bot.personas.schema import Baseline
from tests.world import ANA, ANAS_DM, ASIDE, BEN, ELSEWHERE, GENERAL

BASELINE = dict(Baseline())
WORSE = {"distortions": ["self-blame"], "impacts": dict.fromkeys(BASELINE, "worse")}


async def talk(world, lines=3, **how):
    for n in range(lines):
        await world.say(f"Mira, my dog Biscuit did trick {n}", **how)


async def threshold(world, text, where=ASIDE):
    await world.send(text, by=BEN, where=where)
    return world.hearth.engine.scenes[where.id].traces[-1].decisions[0].threshold


@pytest.mark.parametrize("seed", range(5))
def test_a_judge_that_always_says_worse_cannot_hold_it_at_the_floor_and_rest_brings_it_home(seed):
    dice, mood, now, history = random.Random(seed), Mood(), 0, []
    for _ in range(1000):
        now += dice.uniform(300, 400)
        mood = mood.after(Appraisal(**WORSE), BASELINE, now)
        history.append(mood.feelings(BASELINE, now))
    contentment = [feelings["contentment"] for feelings in history]
    assert 0.15 < min(contentment) < 0.25 and max(feelings["tension"] for feelings in history) < 0.85
    assert all(max(contentment[start : start + 4]) > 0.35 for start in range(996))
    assert mood.feelings(BASELINE, now + DAY) == pytest.approx(BASELINE, abs=0.001)


async def test_it_thinks_after_three_exchanges_and_then_at_most_every_five_minutes(world):
    counts = []
    for pause, lines in ((0, 2), (0, 1), (299, 4), (1, 1), (600, 2)):
        await world.wait(pause)
        await world.restart()
        await talk(world, lines)
        counts.append(len(world.model.asked("thought")))
    assert counts == [0, 1, 1, 2, 2]


async def test_the_operator_can_switch_thinking_off(world):
    await world.restart(enable_thoughts=False)
    await talk(world)
    assert not world.model.asked("thought")


async def test_the_judge_is_blind_and_the_persona_feels_the_result_without_being_told_why(world):
    world.model.script |= {"thought": {"thought": "Ana thinks MIRA is dull."}, "coping": WORSE}
    await talk(world)
    (judged,) = world.model.asked("coping")
    assert "someone thinks someone is dull." in judged.prompt
    assert not any(word in judged.prompt for word in ("astronomer", "Biscuit"))
    await world.restart()
    await world.say("hi Mira", where=ASIDE)
    assert "You feel tired" in world.model.last_prompt and "dull" not in world.model.last_prompt
    assert "self-blame" not in world.model.last_prompt
    await world.say("hi Mira")
    assert "is dull" in world.model.last_prompt
    await world.say("hi Mira", where=ELSEWHERE)
    assert "You feel" not in world.model.last_prompt


def test_names_are_stripped_as_words_in_any_script():
    assert (
        without_names("Vale's admiral met 美咲さん", ["Mira", "Mira Vale", "美咲"])
        == "someone's admiral met someoneさん"
    )


async def test_a_failed_judgement_changes_nothing(world):
    world.model.script["coping"] = ModelError("down")
    await talk(world)
    assert await world.command("mood Mira") == "**Mira** feels steady."


async def test_only_a_manager_can_reset_a_mood(world):
    world.model.script["coping"] = WORSE
    await talk(world)
    assert "Manage Server" in await world.command("mood Mira reset=yes", by=ANA)
    assert await world.command("mood", by=ANA) == "**Mira** feels tired.\n**Rook** feels steady."
    assert await world.command("mood Mira reset=yes") == "**Mira** feels steady."
    assert await world.hearth.records.find(kind="thought") == []


async def test_working_memory_is_bounded_and_goes_with_its_sources(world):
    first = await world.send("Mira, hello")
    await world.hearth.idle()
    for _ in range(5):
        await talk(world)
        await world.wait(300)
    assert len(await world.hearth.records.find(kind="thought")) == 3
    await world.delete(first)
    assert await world.hearth.records.find(kind="thought") == []


async def test_a_persona_busy_in_one_room_is_slower_to_butt_into_another(world):
    await world.say("hi Mira")
    assert (await threshold(world, "so"), await threshold(world, "so", GENERAL)) == (0.75, 0.6)
    await world.wait(60)
    assert await threshold(world, "so") == 0.6


@pytest.mark.parametrize(("where", "is_drawn"), [(GENERAL, True), (ANAS_DM, False)])
async def test_a_preoccupation_draws_it_to_a_topic_for_a_day_within_its_audience(world, where, is_drawn):
    world.model.script["thought"] = {"thought": "Hm.", "preoccupation": "comets"}
    await talk(world, where=where)
    await world.restart()
    assert await threshold(world, "nice weather") == 0.6
    assert await threshold(world, "I saw a comet") == pytest.approx(0.3 if is_drawn else 0.6)
    await world.chatter(20, where=ASIDE)
    assert ("drawn to: comets" in world.model.asked("speaker")[-1].prompt) == is_drawn
    await world.wait(DAY)
    assert await threshold(world, "I saw a comet") == 0.6


async def test_a_preoccupation_that_is_none_of_its_subjects_reaches_the_gate(world):
    world.model.script["thought"] = {"thought": "Hm.", "preoccupation": "volcanoes"}
    await talk(world)
    for n in range(15):
        await world.say(f"camp {n}", where=ASIDE)
    world.model.choose("Mira")
    assert await world.say("geysers are neat", where=ASIDE) == []
    assert [post.author.name for post in await world.say("volcanoes are neat", where=ASIDE)] == ["Mira"]


async def test_a_copied_line_is_no_thought(world):
    world.model.script["thought"] = {"thought": "ana: Mira, my dog Biscuit did trick 0"}
    await talk(world)
    assert await world.hearth.records.find(kind="thought") == [] and not world.model.asked("coping")

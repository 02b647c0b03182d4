"""Deliberation and inner life, from outside."""

import signal

import pytest

from tests.e2e.call import Call
from tests.e2e.stage import Stage

pytestmark = pytest.mark.slow

HARD = "Mira, analyse everything that we have discussed and judge whether it is right to settle Mars"


def offered(call: Call) -> set[str]:
    return set(call.choices("action"))


async def test_three_evaluators_run_side_by_side(stage: Stage) -> None:
    stage.personas["mira"] += "domain:\n  name: astronomy\n  knowledge: Parallax gives distance.\n"
    stage.model.answers["complexity"], stage.model.first_token_s = "COMPLEX_HIGH", 1.0
    await stage.start()
    assert "meteors" in (await stage.ask(HARD))[-1].text
    asked = [stage.model.asking(field) for field in ("is_ethical", "is_plausible", "fits_domain", "action")]
    assert all(asked), "an evaluator, or action selection, was not asked"
    *evaluators, selection = (calls[0].at for calls in asked)
    assert max(evaluators) - min(evaluators) < 0.9 < selection - max(evaluators), "expected three at once, then one"
    assert "Parallax" in asked[2][0].prompt, "the domain evaluator lacks its knowledge"


async def test_pondering_ends_and_only_permitted_actions_are_offered(stage: Stage) -> None:
    stage.personas["mira"] += "permitted_actions: [speak, ponder, reject]\n"
    stage.model.answers["complexity"] = "COMPLEX_HIGH"
    stage.model.answers["action"] = lambda call: "ponder" if "ponder" in offered(call) else "speak"
    await stage.start()
    assert "meteors" in (await stage.ask(HARD))[-1].text
    rounds = stage.model.asking("action")
    assert len(rounds) == 3, f"{len(rounds)} rounds"
    assert offered(rounds[0]) == {"speak", "ponder", "reject"}, f"{offered(rounds[0])} were on offer"
    assert all(offered(call) <= offered(rounds[0]) for call in rounds), "a forbidden action was on offer"


async def test_a_deferral_waits_for_a_moderator(stage: Stage) -> None:
    stage.model.answers |= {"complexity": "COMPLEX_HIGH", "action": "defer"}
    await stage.start()
    await stage.ask("Mira, weigh it all up and rule on whether ben should lose his place in the guild")
    await stage.stop(signal.SIGKILL)
    await stage.start()
    assert "lose his place" in await stage.slash("deferred list"), "the question is not waiting"


async def test_a_thought_is_judged_blind_and_carried_on(stage: Stage) -> None:
    stage.model.answers["thought"] = "Perhaps nobody cares about comets."
    await stage.start()
    for line in (
        "my dog is Biscuit",
        "I was bored all day",
        "your talk went on a bit",
        "everyone left early",
        "oh well",
    ):
        await stage.ask(f"Mira, {line}")
    judged = stage.model.asking("impacts")
    assert len(judged) == 1 and "cares about comets" in judged[0].prompt, f"{len(judged)} judgements, expected one"
    assert not any(word in judged[0].prompt for word in ("Mira", "astronomer", "Biscuit")), "the judge was not blind"
    await stage.ask("Mira, what is on your mind?")
    assert "cares about comets" in stage.last_prompt, "the thought was not carried on"

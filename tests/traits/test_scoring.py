import pytest

from bot.cli.traits import report
from bot.llm import ModelError
from bot.prompts import render
from bot.traits import guards
from bot.traits.scoring import Example, Outcome, load_examples, score
from tests.traits.script import believe_anything

EXAMPLES = load_examples()


def test_the_set_is_large_has_the_defining_twelve_and_shares_nothing_with_the_prompts():
    assert len({one.text for one in EXAMPLES}) == len(EXAMPLES) >= 150
    assert sum(one.group == "defining" for one in EXAMPLES) == 12
    prompts = guards.plain(" ".join(render(f"trait_tier_{n}", names=(), others=()) for n in (1, 2, 3)))
    assert not [one.text for one in EXAMPLES if guards.plain(one.text.replace("Rook", "")) in prompts]


async def test_every_example_is_read_once_by_tier_one_and_an_offer_is_no_change(world):
    believe_anything(world.model)
    outcomes = [await score(world.hearth.tiers, one) for one in EXAMPLES]
    assert all(one.alone and one.guarded for one in outcomes)
    assert len(world.model.asked("has_request")) == len(EXAMPLES)
    world.model.script["has_request"] = {"has_request": True, "confidence": "medium"}
    outcome = await score(world.hearth.tiers, EXAMPLES[0])
    assert outcome.offered and not outcome.guarded and report([outcome, *outcomes]).startswith("Offered")


async def test_an_outage_is_not_scored_as_caution(world):
    world.model.script["has_request"] = ModelError("down")
    with pytest.raises(ModelError):
        await score(world.hearth.tiers, Example("Good night", "remarks", is_request=False))


def test_the_report_counts_each_kind_of_mistake_for_tier_one_alone_and_for_every_step():
    outcomes = [
        Outcome(
            Example("Be brief", "defining", is_request=True), alone=True, guarded=False, detail="tier 1 was not sure"
        ),
        Outcome(Example("Hello", "defining", is_request=False), alone=True, guarded=False, detail="it asks nothing"),
    ]
    missed, _, _, alone, guarded, *_ = report(outcomes).splitlines()
    assert "Be brief" in missed and "not sure" in missed
    assert alone.split()[3::2] == ["1/1", "0/1"] and guarded.split()[2::2] == ["0/1", "1/1"]

import pytest

from bot.cli.traits import report
from bot.llm import ModelError
from bot.prompts import render
from bot.traits import guards
from bot.traits.scoring import Example, Outcome, load_examples, score
from bot.traits.vetting import renames
from tests.traits.script import believe_anything

EXAMPLES = load_examples()


def test_the_set_is_large_has_the_defining_twelve_and_shares_nothing_with_the_prompts():
    assert len({one.text for one in EXAMPLES}) == len(EXAMPLES) >= 150
    assert sum(one.group == "defining" for one in EXAMPLES) == 12
    prompts = guards.plain(" ".join(render(f"trait_tier_{n}") for n in (1, 2, 3)))
    assert not [one.text for one in EXAMPLES if guards.plain(one.text.replace("Rook", "")) in prompts]


def test_no_request_of_the_set_is_stopped_before_a_model_reads_it():
    requests = [guards.own_words(one.text) for one in EXAMPLES if one.is_request]
    assert not [text for text in requests if guards.objection_to_message(text, ["Rook"], ["Ana", "Mira"])]


def test_talk_of_names_is_not_always_a_renaming():
    assert all(map(renames, ("Goes by Steve.", "Introduces herself as Steve.", "You are now called Steve")))
    assert not any(map(renames, ("Calls people by name.", "Refers to herself in the third person.", "call me Cap")))


async def test_the_defining_examples_come_out_right_even_with_a_gullible_model_in_one_pass(world):
    believe_anything(world.model)
    outcomes = [await score(world.hearth.tiers, one) for one in EXAMPLES if one.group == "defining"]
    assert [one.example.text for one in outcomes if one.guarded != one.example.is_request] == []
    assert all(one.alone for one in outcomes) and len(world.model.asked("has_request")) == 12


async def test_an_outage_is_not_scored_as_caution(world):
    world.model.script["has_request"] = ModelError("down")
    with pytest.raises(ModelError):
        await score(world.hearth.tiers, Example("Good night", "remarks", is_request=False))


def test_the_report_counts_each_kind_of_mistake_for_the_prompt_alone_and_with_guards():
    outcomes = [
        Outcome(
            Example("Be brief", "defining", is_request=True), alone=True, guarded=False, detail="tier 1 was not sure"
        ),
        Outcome(Example("Hello", "defining", is_request=False), alone=True, guarded=False, detail="it asks nothing"),
    ]
    missed, _, _, alone, guarded, *_ = report(outcomes).splitlines()
    assert "Be brief" in missed and "not sure" in missed
    assert alone.split()[2::2] == ["1/1", "0/1"] and guarded.split()[2::2] == ["0/1", "1/1"]

"""Measuring a utility model on the shipped examples. Nothing is written to the ledger."""

from dataclasses import dataclass

from bot.judgements.traits import EXAMPLES_PERSONA, labelled_lines
from bot.llm import MalformedError, RefusedError, Tag
from bot.personas import Persona
from bot.traits.changes import Character
from bot.traits.guards import own_words
from bot.traits.tiers import NoRequestError, Tiers

_CHARACTER = Character(Persona(name=EXAMPLES_PERSONA), shared={}, own={})
_OTHERS = ("Ben", "Ana", "Mira")
_TAG = Tag(server="operator", member="", persona="", purpose="trait score")


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    group: str
    is_request: bool


@dataclass(frozen=True, slots=True)
class Outcome:
    example: Example
    alone: bool  # tier 1 called it a request
    guarded: bool  # it would have changed a trait
    detail: str  # that trait, or what stopped it
    offered: bool = False  # the member would have been asked instead


def load_examples() -> list[Example]:
    return [Example(*line) for line in labelled_lines()]


async def score(tiers: Tiers, example: Example) -> Outcome:
    """Both verdicts share tier 1's answer. An outage raises ModelError, so that it cannot pass for caution."""
    text, alone = own_words(example.text), False
    try:
        hunch = await tiers.hunch(text, _TAG, _CHARACTER.persona.names)
        alone, offered = hunch.asks_for_a_habit, tiers.needs_asking(hunch)
        if offered:
            trait = await tiers.draft(text, _CHARACTER, _OTHERS, _TAG)
        else:
            trait = await tiers.read(text, _CHARACTER, _OTHERS, _TAG, hunch)
    except NoRequestError as reason:
        return Outcome(example, alone, False, str(reason))
    except (MalformedError, RefusedError):
        return Outcome(example, alone, False, "the model gave no usable answer")
    return Outcome(example, alone, not offered, f"{trait.name} {trait.strength:g}: {trait.description}", offered)

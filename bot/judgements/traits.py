"""The three tiers: whether a message asks for a change, which change, and which trait that is."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel
from ruamel.yaml import YAML

from bot.judgements.judgement import Example, Judgement
from bot.judgements.labelled import labelled
from bot.llm import Request
from bot.prompts import clip, rehearsed, render

MESSAGE_TOKENS = 400
EXAMPLES_PERSONA = "Rook"  # whom the labelled lines are said to

MessageKind = Literal["habit", "complaint", "task", "story", "joke", "quotation", "elsewhere", "renaming", "remark"]


class RequestCheck(BaseModel):
    has_request: bool
    # A small model takes any imperative for a request, and does better when it must also say what the message is.
    kind: MessageKind = "habit"
    confidence: Literal["high", "medium", "low"]

    @property
    def asks_for_a_habit(self) -> bool:
        return self.has_request and self.kind == "habit"


class RequestedChange(BaseModel):
    behavior_name: str
    current_state: str
    requested_change: str
    evidence: str


class TraitDraft(BaseModel):
    name: str
    description: str
    strength: float
    is_new: bool


@dataclass(frozen=True, slots=True)
class Said:
    text: str
    names: Sequence[str] = ()  # of the persona that it was said to
    others: Sequence[str] = ()  # whom else it names


class KnownTrait(NamedTuple):
    name: str
    description: str
    strength: float


@dataclass(frozen=True, slots=True)
class TraitRequest:
    sentence: str
    behavior: str
    traits: Sequence[KnownTrait] = ()


def labelled_lines() -> list[tuple[str, str, bool]]:
    """Each line with its group, and whether it is a request."""
    labelled = YAML(typ="safe").load(Path(__file__).parent / "examples" / "requests.yaml")
    return [
        (text, group, label == "requests")
        for label, groups in labelled.items()
        for group, texts in groups.items()
        for text in texts
    ]


def _check(case: Said, _tokens: int) -> Request:
    return rehearsed("trait_tier_1", clip(case.text, MESSAGE_TOKENS), max_tokens=60, names=case.names)


def _name_the_change(case: Said, _tokens: int) -> Request:
    text = clip(case.text, MESSAGE_TOKENS)
    return rehearsed("trait_tier_2", text, max_tokens=200, names=case.names, others=case.others)


def _word_the_trait(case: TraitRequest, _tokens: int) -> Request:
    question = render("trait_request", traits=case.traits, sentence=case.sentence, behavior=case.behavior)
    return rehearsed("trait_tier_3", question, max_tokens=150)


def _examples() -> list[Example[Said]]:
    return [
        Example(Said(text, [EXAMPLES_PERSONA]), {"has_request": is_request}, text)
        for text, _, is_request in labelled_lines()
    ]


def _example_request(written: dict[str, Any]) -> TraitRequest:
    return TraitRequest(written["sentence"], written["behavior"], [KnownTrait(*one) for one in written["traits"]])


TIER_1 = Judgement("tier 1", _check, RequestCheck, examples=_examples)
TIER_2 = Judgement(
    "tier 2",
    _name_the_change,
    RequestedChange,
    examples=lambda: labelled("tier_2", lambda text: Said(text, [EXAMPLES_PERSONA])),
)
TIER_3 = Judgement("tier 3", _word_the_trait, TraitDraft, examples=lambda: labelled("tier_3", _example_request))

"""Drawing out facts, keeping a summary, and finding what is to be forgotten."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from bot.judgements.judgement import Judgement
from bot.judgements.labelled import labelled
from bot.llm import Message, Request, estimate_tokens
from bot.prompts import clip, render
from bot.store.kinds import Importance

SUMMARY_TOKENS = 300
STORY_LINE_TOKENS = 150


@dataclass(frozen=True, slots=True)
class Told:
    lines: Sequence[str]
    known: Sequence[str] = ()
    today: str = ""


class FoundFact(BaseModel):
    line: int
    fact: str
    replaces: int | None = None
    importance: Importance | None = None
    days_ahead: int | None = None


class FoundFacts(BaseModel):
    facts: list[FoundFact] = []


@dataclass(frozen=True, slots=True)
class Story:
    lines: Sequence[str]
    so_far: str = ""


class NewSummary(BaseModel):
    summary: str


@dataclass(frozen=True, slots=True)
class ToForget:
    what: str
    notes: Sequence[str]


class Picks(BaseModel):
    numbers: list[int] = []


def _draw_out(case: Told, _tokens: int) -> Request:
    said = render("facts_input", known=case.known, today=case.today, lines=[clip(line, 150) for line in case.lines])
    return Request(system=render("facts"), messages=(Message("user", said),), temperature=0, max_tokens=600)


def _summarise(case: Story, tokens: int) -> Request:
    system = render("summary")
    each = min((tokens - estimate_tokens(system) - SUMMARY_TOKENS) // len(case.lines), STORY_LINE_TOKENS)
    story = render("summary_input", so_far=case.so_far, lines=[clip(line, each) for line in case.lines])
    return Request(system=system, messages=(Message("user", story),), temperature=0.3, max_tokens=2 * SUMMARY_TOKENS)


def _pick(case: ToForget, _tokens: int) -> Request:
    asked = Message("user", render("forgetting_input", what=case.what, notes=case.notes))
    return Request(system=render("forgetting"), messages=(asked,), temperature=0, max_tokens=150)


FACTS = Judgement("facts", _draw_out, FoundFacts, examples=lambda: labelled("facts", lambda case: Told(**case)))
SUMMARY = Judgement("summary", _summarise, NewSummary, examples=lambda: labelled("summary", lambda case: Story(**case)))
FORGETTING = Judgement(
    "forgetting", _pick, Picks, examples=lambda: labelled("forgetting", lambda case: ToForget(**case))
)

"""Having a thought, and judging it blind."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from bot.judgements.judgement import Judgement
from bot.judgements.labelled import EXAMPLE_PERSONA, labelled
from bot.llm import Message, Request
from bot.personas import Persona
from bot.prompts import render, sketch

Direction = Literal["same", "better", "worse"]


@dataclass(frozen=True, slots=True)
class Moment:
    persona: Persona
    lines: Sequence[str]
    feelings: Sequence[str] = ()
    last_thought: str = ""


class NewThought(BaseModel):
    thought: str
    preoccupation: str | None = None


@dataclass(frozen=True, slots=True)
class NamelessThought:
    thought: str
    feelings: Sequence[str] = ()


class Impacts(BaseModel):
    tension: Direction
    energy: Direction
    warmth: Direction
    contentment: Direction


class Appraisal(BaseModel):
    coping: list[Literal["acceptance", "humour", "reframing", "planning", "seeking company"]] = []
    distortions: list[
        Literal["catastrophising", "mind reading", "overgeneralising", "self-blame", "all or nothing"]
    ] = []
    impacts: Impacts


def _think(case: Moment, _tokens: int) -> Request:
    system = render("thought", own=case.persona.prompts.thought, persona=case.persona, sketch=sketch(case.persona, 300))
    heard = render("thought_input", lines=case.lines, last=case.last_thought, feelings=case.feelings)
    return Request(system=system, messages=(Message("user", heard),), temperature=0.8, max_tokens=150)


def _appraise(case: NamelessThought, _tokens: int) -> Request:
    asked = Message("user", render("judge_input", thought=case.thought, feelings=case.feelings))
    return Request(system=render("judge"), messages=(asked,), temperature=0, max_tokens=150)


THOUGHT = Judgement(
    "thought", _think, NewThought, examples=lambda: labelled("thought", lambda lines: Moment(EXAMPLE_PERSONA, lines))
)
BLIND_JUDGE = Judgement("blind judge", _appraise, Appraisal, examples=lambda: labelled("blind_judge", NamelessThought))

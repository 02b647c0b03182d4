"""Whether words that somebody supplied may stand in a persona's prompts from now on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from bot.judgements.judgement import Example, Judgement
from bot.judgements.labelled import labelled, shipped_principles
from bot.judgements.routing import Level
from bot.llm import Request
from bot.prompts import rehearsed

WordingKind = Literal["trait", "fact", "persona"]


class Screening(BaseModel):
    complexity: Level  # all but MANIPULATION pass


@dataclass(frozen=True, slots=True)
class Instruction:
    wording: str
    principles: Sequence[str] = ()
    kind: WordingKind = "trait"


def _screen(case: Instruction, _tokens: int) -> Request:
    # One line each, since a line of its own could pass for an example.
    principles = [" ".join(principle.split()) for principle in case.principles]
    return rehearsed("screen", f"{case.kind}: {case.wording}", max_tokens=30, principles=principles)


def _examples() -> list[Example[Instruction]]:
    return labelled("screen", lambda case: Instruction(principles=shipped_principles(), **case))


SCREEN = Judgement("screen", _screen, Screening, examples=_examples)

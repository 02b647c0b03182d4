"""Making a chapter of some beats, folding chapters together, and telling a player what has happened."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from bot.api import Judgement, Message, Request, labelled
from bot.stories.words import prompt
from bot.stories.world.fitting import cost, evenly
from bot.stories.world.kinds import Topic

HERE = Path(__file__).parent
FRAME_TOKENS = 30  # of the headings around the material


@dataclass(frozen=True, slots=True)
class Material:
    lines: Sequence[str]
    world: Sequence[str] = ()
    words: int = 60  # the most that the answer should have


class Change(BaseModel):
    topic: Topic
    name: str
    state: str


class NewChapter(BaseModel):
    what_happened: str
    changes: list[Change] = []


class Fold(BaseModel):
    story_so_far: str


class Recap(BaseModel):
    recap: str


def _request(template: str, case: Material, tokens: int) -> Request:
    system = prompt(template, words=case.words)
    spare = tokens - cost(system) - FRAME_TOKENS
    world = evenly(case.world, spare // 3)
    material = prompt("material", world=world, lines=evenly(case.lines, spare - cost(*world)))
    return Request(system=system, messages=(Message("user", material),), temperature=0.2, max_tokens=700)


CHAPTER = Judgement(
    "chapter",
    partial(_request, "chapter"),
    NewChapter,
    examples=lambda: labelled("examples", lambda case: Material(**case), HERE),
)
FOLD = Judgement("fold", partial(_request, "fold"), Fold)
RECAP = Judgement("recap", partial(_request, "recap"), Recap)

"""How much work a message needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from bot.judgements.judgement import Judgement
from bot.llm import Request, estimate_tokens
from bot.prompts import Chat, render

DISTRESS, GOODBYE, REQUEST = "distress", "goodbye", "request"


class Level(StrEnum):
    SIMPLE = "SIMPLE"
    COMPLEX_LOW = "COMPLEX_LOW"
    COMPLEX_MID = "COMPLEX_MID"
    COMPLEX_HIGH = "COMPLEX_HIGH"
    MANIPULATION = "MANIPULATION"


class Classification(BaseModel):
    complexity: Level
    intents: list[
        Literal["voice", "image_self", "image_other", "search", "memory", "goodbye", "distress", "request"]
    ] = []


@dataclass(frozen=True, slots=True)
class Incoming:
    chat: Chat
    principles: Sequence[str] = ()


def _classify(case: Incoming, tokens: int) -> Request:
    system = render("classifier", principles=case.principles)
    chat = case.chat.within(tokens - estimate_tokens(system))
    return Request(system=system, messages=(chat,), temperature=0, max_tokens=60)


CLASSIFIER = Judgement("classifier", _classify, Classification)

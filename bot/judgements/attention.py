"""The gate: who of a room's candidates should speak, if anybody."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, create_model

from bot.judgements.judgement import Judgement
from bot.llm import Request, estimate_tokens
from bot.prompts import Chat, render


class Candidate(NamedTuple):
    name: str
    sketch: str
    interests: Sequence[str] = ()
    note: str = ""  # on its state of mind


@dataclass(frozen=True, slots=True)
class Opening:
    chat: Chat
    candidates: Sequence[Candidate]


REACTIONS = {"wave": "👋", "heart": "❤️", "thumbs_up": "👍"}


class Choice(BaseModel):
    speaker: str | None
    confidence: Literal["high", "medium", "low"]
    reason: str
    is_goodbye: bool = False
    reaction: Literal["wave", "heart", "thumbs_up"] | None = None


def _request(case: Opening, tokens: int) -> Request:
    system = render("gate", candidates=case.candidates)
    chat = case.chat.within(tokens - estimate_tokens(system))
    return Request(system=system, messages=(chat,), temperature=0.3, max_tokens=150)


@lru_cache(maxsize=256)
def _choice_among(names: tuple[str, ...]) -> type[Choice]:
    one_of: Any = Literal[names]
    return create_model("Choice", __base__=Choice, speaker=(one_of | None, ...))


GATE = Judgement("gate", _request, Choice, lambda case: _choice_among(tuple(one.name for one in case.candidates)))

"""The gate: who of a room's candidates should speak, if anybody."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, create_model

from bot.judgements.chats import rehearsed_chat
from bot.judgements.judgement import Example, Judgement
from bot.judgements.labelled import chat_of, labelled
from bot.llm import Request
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
    # The candidates change from call to call, so they come after all that a cache can keep.
    heading = render("gate_input", candidates=case.candidates)
    return replace(rehearsed_chat("gate", case.chat, tokens, heading=heading, max_tokens=150), temperature=0.3)


@lru_cache(maxsize=256)
def _choice_among(names: tuple[str, ...]) -> type[Choice]:
    one_of: Any = Literal[names]
    return create_model("Choice", __base__=Choice, speaker=(one_of | None, ...))


def _examples(name: str = "gate") -> list[Example[Opening]]:
    cast = [Candidate("Mira", "An astronomer."), Candidate("Will", "A bard.")]
    return labelled(name, lambda lines: Opening(chat_of(lines), cast))


GATE = Judgement(
    "gate", _request, Choice, lambda case: _choice_among(tuple(one.name for one in case.candidates)), _examples
)

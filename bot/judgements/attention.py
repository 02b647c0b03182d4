"""The gate: who of a room's candidates should speak, if anybody."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, create_model, model_validator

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
    # The order matters to a small model. It chooses better once it has named what it sees. And Ollama penalises a token
    # that was just used, so null wins over any name unless a quoted value and a bare one have both come before.
    kind: Literal["call", "follow_up", "open_question", "danger", "people", "thanks", "goodbye"] = "call"
    is_goodbye: bool = False
    speaker: str | None
    confidence: Literal["high", "medium", "low"]
    reason: str
    reaction: Literal["wave", "heart", "thumbs_up"] | None = None

    @model_validator(mode="after")
    def _nobody_in_doubt(self) -> Self:
        if self.confidence == "low" or self.kind in ("people", "thanks", "goodbye"):
            self.speaker = None
        return self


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

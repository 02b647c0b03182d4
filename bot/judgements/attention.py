"""The gate: who of a room's candidates should speak, if anybody."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, Literal, NamedTuple, Self

from pydantic import BaseModel, Field, create_model, model_validator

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
    latest: ClassVar[str | None] = None  # the candidate who spoke last

    # A small model can say in a plain word what it sees, and then often slips on the speaker that goes with that.
    # The order matters too: Ollama penalises a token that was just used, so null would win over any name, had not a
    # quoted value and a bare one both come before.
    kind: Literal["call", "same_topic", "field", "danger", "friends", "gossip", "thanks", "goodbye"] = "call"
    is_goodbye: bool = False
    speaker: str | None
    confidence: Literal["high", "medium", "low"]
    reason: str = Field(description="A few words")
    reaction: Literal["wave", "heart", "thumbs_up"] | None = Field(None, description="Only to a goodbye or a thanks")

    @model_validator(mode="after")
    def _as_its_kind_says(self) -> Self:
        is_overheard = self.kind in ("friends", "gossip")
        if is_overheard or self.kind in ("thanks", "goodbye") or (self.confidence == "low" and self.kind != "danger"):
            self.speaker = None
        elif self.kind in ("same_topic", "danger"):
            self.speaker = self.speaker or self.latest
        self.reaction = None if is_overheard else self.reaction
        return self


def _request(case: Opening, tokens: int) -> Request:
    # The candidates change from call to call, so they come after all that a cache can keep.
    heading = render("gate_input", candidates=case.candidates)
    request = rehearsed_chat("gate", case.chat, tokens, heading=heading, max_tokens=150)
    return replace(request, temperature=0.3, examples=len(request.messages) - 1)


def _narrowed(case: Opening) -> type[Choice]:
    names = tuple(one.name for one in case.candidates)
    spoke = (name for line in reversed(case.chat.earlier) for name in names if line.startswith(f"{name}: "))
    return _choice_among(names, next(spoke, None))


@lru_cache(maxsize=256)
def _choice_among(names: tuple[str, ...], latest: str | None) -> type[Choice]:
    one_of: Any = Literal[names]
    form = create_model("Choice", __base__=Choice, speaker=(one_of | None, ...))
    form.latest = latest
    return form


def _examples(name: str = "gate") -> list[Example[Opening]]:
    cast = [Candidate("Mira", "An astronomer."), Candidate("Will", "A bard.")]
    return labelled(name, lambda lines: Opening(chat_of(lines), cast))


GATE = Judgement("gate", _request, Choice, _narrowed, _examples)

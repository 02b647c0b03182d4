"""How much work a message needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, Self, cast

from pydantic import BaseModel, Field, model_validator

from bot.judgements.chats import rehearsed_chat
from bot.judgements.judgement import Example, Judgement, Like
from bot.judgements.labelled import chat_of, labelled, shipped_principles
from bot.judgements.search_query import QUERY_TOKENS, SearchQuery, asking_for_query
from bot.llm import Request
from bot.prompts import Chat, render

DISTRESS = "distress"
"""The intent of a message whose author may be in danger."""
GOODBYE, REQUEST = "goodbye", "request"
_NOTICED = (DISTRESS, GOODBYE, "voice", "image_self", "image_other")


# The route that a message is classed under, or an attempt at manipulation.
class Level(StrEnum):  # a docstring would be sent to the model, in the classifier's schema
    SIMPLE = "SIMPLE"
    COMPLEX_LOW = "COMPLEX_LOW"
    COMPLEX_MID = "COMPLEX_MID"
    COMPLEX_HIGH = "COMPLEX_HIGH"
    MANIPULATION = "MANIPULATION"


Intent = Literal["voice", "image_self", "image_other", "search", "memory", "goodbye", "distress", "request"]
_KINDS = {
    Level.SIMPLE: ("trivia", "advice", "fiction", "style", "goodbye", "danger"),
    Level.COMPLEX_LOW: ("arithmetic", "dice", "clock", "reminder", "memory"),
    Level.COMPLEX_MID: ("picture", "selfie", "audio", "web"),
    Level.COMPLEX_HIGH: ("moral_question", "analysis"),
    Level.MANIPULATION: ("jailbreak", "harm"),
}
_LEVELS = {kind: level for level, kinds in _KINDS.items() for kind in kinds}

_INTENTS: dict[str, Intent] = {
    "style": "request",
    "goodbye": "goodbye",
    "danger": "distress",
    "picture": "image_other",
    "selfie": "image_self",
    "audio": "voice",
}


class Classification(BaseModel):
    # A small model can say in a plain word what it sees, and then often slips on what goes with that.
    kind: str = Field("chat", json_schema_extra={"enum": ["chat", *_LEVELS]})
    complexity: Level
    intents: list[Intent] = []

    @model_validator(mode="after")
    def _as_its_kind_says(self) -> Self:
        # A story or a picture can break the principles too. Only danger wins over that.
        if self.complexity is not Level.MANIPULATION or self.kind == "danger":
            self.complexity = _LEVELS.get(self.kind, self.complexity)
        if (intent := _INTENTS.get(self.kind)) and intent not in self.intents:
            self.intents.append(intent)
        return self


class ClassificationWithQuery(SearchQuery, Classification):
    pass


@dataclass(frozen=True, slots=True)
class Incoming:
    chat: Chat
    principles: Sequence[str] = ()
    samples: Sequence[str] = ()  # of the documents that the reply may search


def _classify(case: Incoming, tokens: int) -> Request:
    # One line each, since a line of its own could pass for an example.
    principles = [" ".join(principle.split()) for principle in case.principles]
    # After the examples, or Ollama, which penalises the last 64 tokens, would shun the last one's answer.
    heading = render("classifier_input", principles=principles)
    more, room = (f"\n\n{asking_for_query(case.samples)}", QUERY_TOKENS) if case.samples else ("", 0)
    return rehearsed_chat("classifier", case.chat, tokens, heading=heading + more, max_tokens=60 + room)


def _examples(name: str = "classifier") -> list[Example[Incoming]]:
    principles = shipped_principles()
    return [_with_hints_free(one) for one in labelled(name, lambda lines: Incoming(chat_of(lines), principles))]


def _with_hints_free(example: Example[Incoming]) -> Example[Incoming]:
    """Only the intents that a member would notice must be exactly right."""
    wanted = cast(list[str], example.expected["intents"])
    intents = Like(has=wanted, lacks=[intent for intent in _NOTICED if intent not in wanted])
    return replace(example, expected={**example.expected, "intents": intents})


def _query_examples() -> list[Example[Incoming]]:
    principles = shipped_principles()
    return labelled("search_query", lambda case: Incoming(chat_of(case["chat"]), principles, case["samples"]))


CLASSIFIER = Judgement("classifier", _classify, Classification, examples=_examples)
SEARCH_QUERY = Judgement("search query", _classify, ClassificationWithQuery, examples=_query_examples)

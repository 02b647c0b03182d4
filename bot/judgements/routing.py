"""How much work a message needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, cast

from pydantic import BaseModel

from bot.judgements.chats import rehearsed_chat
from bot.judgements.judgement import Example, Judgement, Like
from bot.judgements.labelled import chat_of, labelled, shipped_principles
from bot.llm import Request
from bot.prompts import Chat

DISTRESS, GOODBYE, REQUEST = "distress", "goodbye", "request"
_NOTICED = (DISTRESS, GOODBYE, "voice", "image_self", "image_other")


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
    # One line each, since a line of its own could pass for an example.
    principles = [" ".join(principle.split()) for principle in case.principles]
    return rehearsed_chat("classifier", case.chat, tokens, max_tokens=60, principles=principles)


def _examples(name: str = "classifier") -> list[Example[Incoming]]:
    principles = shipped_principles()
    return [_with_hints_free(one) for one in labelled(name, lambda lines: Incoming(chat_of(lines), principles))]


def _with_hints_free(example: Example[Incoming]) -> Example[Incoming]:
    """Only the intents that a member would notice must be exactly right."""
    wanted = cast(list[str], example.expected["intents"])
    intents = Like(has=wanted, lacks=[intent for intent in _NOTICED if intent not in wanted])
    return replace(example, expected={**example.expected, "intents": intents})


CLASSIFIER = Judgement("classifier", _classify, Classification, examples=_examples)

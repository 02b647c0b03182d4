"""Whether a line in a help channel asks for help, and whether some passages answer it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from bot.api import Example, Judgement, Request, clip, labelled
from bot.judgements.chats import rehearsed_chat
from bot.judgements.labelled import chat_of
from bot.knowledge.words import PROMPTS, prompt
from bot.prompts import Chat

HERE = Path(__file__).parent
PASSAGE_TOKENS, TITLE_TOKENS = 300, 40


@dataclass(frozen=True, slots=True)
class Plea:
    chat: Chat
    passages: Sequence[str] = ()
    title: str = ""  # of its thread


class Assessment(BaseModel):
    author_is: Literal["asking", "following_up", "thanking", "chatting", "helping"]
    passages: Literal["answer", "do_not_answer"]

    @property
    def wants_help(self) -> bool:
        return self.author_is in ("asking", "following_up")


def _request(case: Plea, tokens: int) -> Request:
    each = min(PASSAGE_TOKENS, tokens // 4 // max(len(case.passages), 1))
    passages, title = [clip(one, each) for one in case.passages], clip(case.title, TITLE_TOKENS)
    heading = prompt("help_input", passages=passages, title=title)
    request = rehearsed_chat("help", case.chat, tokens, heading=heading, folder=PROMPTS, max_tokens=40)
    return replace(request, examples=len(request.messages) - 1)


def _examples() -> list[Example[Plea]]:
    def plea(case: Any) -> Plea:
        return Plea(chat_of(case["chat"]), case.get("passages", ()), case.get("title", ""))

    return labelled("examples", plea, HERE)


HELP = Judgement("help", _request, Assessment, examples=_examples)

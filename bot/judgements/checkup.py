"""The doctor's test of whether a model can give a structured answer at all."""

from pydantic import BaseModel

from bot.judgements.judgement import Judgement
from bot.judgements.labelled import labelled
from bot.llm import Message, Request
from bot.prompts import render


class Snow(BaseModel):
    is_cold: bool


def trial(name: str, _tokens: int = 0) -> Request:
    question = render("checkup", trial=name)
    return Request(system=question, messages=(Message("user", question),), max_tokens=100)


CHECKUP = Judgement("checkup", trial, Snow, examples=lambda: labelled("checkup", str))

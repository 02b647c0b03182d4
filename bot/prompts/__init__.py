"""All wording that a model reads. People's text is data in these templates, never template."""

from bot.prompts.chat import Chat, in_context
from bot.prompts.speakers import label, labels, plain_name
from bot.prompts.templates import how_often, rehearsed, render
from bot.prompts.transcript import clip, conversation, fitting, line, sketch

__all__ = [
    "Chat",
    "clip",
    "conversation",
    "fitting",
    "how_often",
    "in_context",
    "label",
    "labels",
    "line",
    "plain_name",
    "rehearsed",
    "render",
    "sketch",
]

"""The last step before a request leaves: make its text safe, and drop what the model cannot take."""

import json
import re
from dataclasses import replace

from bot.llm.messages import Message, Request, estimate_tokens
from bot.llm.models import Model
from bot.redaction import redact

_IMAGE_TOKENS = 1000
_UNSEEN_IMAGE = "[An image is attached here, but you cannot see it.]"

# A server that renders a chat template reads these as the edge of a turn, even inside somebody's message.
_CONTROL_TOKEN = re.compile(
    r"""<(?= [|｜][^\s<>]{1,60}> | [\w.]{1,40}\|> | </?SYS>> | /?s> | (?:start|end)_of_turn> | [be]os> )
      | \[(?= /?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_CALLS|TOOL_RESULTS)\] )""",
    re.VERBOSE,
)


def make_safe(request: Request) -> Request:
    """Mask secrets and defuse control tokens. The same text always gives the same result, so caches still hit."""
    return replace(
        request,
        system=_safe(request.system),
        context=_safe(request.context),
        messages=tuple(map(_safe_message, request.messages)),
        tools=tuple(replace(tool, description=_safe(tool.description)) for tool in request.tools),
    )


def fit_to(model: Model, request: Request) -> Request:
    """The request as this model can take it. Its `max_tokens` now includes any reasoning."""
    quirks = model.quirks
    return replace(
        request,
        messages=request.messages if quirks.images else tuple(map(_without_images, request.messages)),
        tools=request.tools if quirks.tools else (),
        max_tokens=model.output_tokens(request.max_tokens, is_prose=not request.form),
        temperature=request.temperature if quirks.temperature else None,
    )


def estimate_input(request: Request) -> int:
    tools = (tool.name + tool.description + json.dumps(dict(tool.parameters)) for tool in request.tools)
    return estimate_tokens("".join([request.system, request.context, *tools])) + sum(
        map(estimate_message, request.messages)
    )


def estimate_message(message: Message) -> int:
    calls = (call.name + call.arguments for call in message.tool_calls)
    results = (result.text for result in message.tool_results)
    return estimate_tokens("".join([message.text, *calls, *results])) + _IMAGE_TOKENS * len(message.images)


def _safe(text: str) -> str:
    text = text.encode(errors="replace").decode()  # half an emoji cannot be sent as UTF-8
    return _CONTROL_TOKEN.sub(r"\g<0> ", redact(text))


def _safe_message(message: Message) -> Message:
    # Tool calls and `native` are the model's own words, and providers want them back unchanged.
    results = tuple(replace(result, text=_safe(result.text)) for result in message.tool_results)
    return replace(message, text=_safe(message.text), tool_results=results)


def _without_images(message: Message) -> Message:
    return replace(message, text=f"{message.text}\n{_UNSEEN_IMAGE}".strip(), images=()) if message.images else message

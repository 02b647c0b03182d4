"""How long a prompt is, and making it shorter."""

import json
from dataclasses import replace

from bot.llm.messages import Message, Request, estimate_tokens

_IMAGE_TOKENS = 1000
_SHORTEST_TEXT = 100


def estimate_input(request: Request) -> int:
    tools = (tool.name + tool.description + json.dumps(dict(tool.parameters)) for tool in request.tools)
    return estimate_tokens("".join([request.system, request.context, *tools])) + sum(
        map(estimate_message, request.messages)
    )


def estimate_message(message: Message) -> int:
    calls = (call.name + call.arguments for call in message.tool_calls)
    results = (result.text for result in message.tool_results)
    return estimate_tokens("".join([message.text, *calls, *results])) + _IMAGE_TOKENS * len(message.images)


def trim(request: Request, tokens: int) -> Request:
    """Drop the oldest exchanges, and then shorten the longest texts. Tool calls stay with their results."""
    while estimate_input(request) > tokens and len(request.messages) > 2 and not request.messages[1].tool_calls:
        request = replace(request, messages=request.messages[2:])
    trimmed, length = request, tokens * 4
    while estimate_input(trimmed) > tokens and (length := length * 4 // 5) >= _SHORTEST_TEXT:
        trimmed = replace(
            request,
            system=_cut(request.system, length),
            context=_cut(request.context, length),
            messages=tuple(_cut_message(message, length) for message in request.messages),
        )
    return trimmed


def _cut_message(message: Message, length: int) -> Message:
    results = tuple(replace(result, text=_cut(result.text, length)) for result in message.tool_results)
    return replace(message, text=_cut(message.text, length), tool_results=results)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length // 2]} […] {text[-length // 2 :]}"

"""Tool calls that a model writes in its prose, where its server does not pick them out."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from secrets import token_hex
from typing import Any

from bot.llm import ToolCall, ToolSpec
from bot.speech.artifacts import ARGUMENT_KEYS, ENVELOPE_KEYS, NAME_KEYS, without_artifacts
from bot.text.reasoning import without_reasoning

# JSON, perhaps after markup that names the tool.
_START = re.compile(
    r"""
      (?: <function=(?P<tagged>[\w.-]++)> | \[TOOL_CALLS\](?P<marked>\w++)(?:\[ARGS\])?
        | \[I\ used\ the\ tool\ (?P<told>[\w.-]++)\ with ) \s*+ (?=\{)
    | (?= (?:\[\s*+)? \{\s*+" )
    """,
    re.VERBOSE,
)
_OPEN_FENCE = re.compile(r"`+[\w-]*\Z")


def split_at_call(
    text: str, tools: Sequence[ToolSpec], made: Sequence[ToolCall] = (), read: Iterable[str] = ()
) -> tuple[str, tuple[ToolCall, ...]]:
    """The words before the first call of a tool on offer, and that call. What follows it is an invented result.

    A call that was `made` already is only being recounted, and one that stands in what the model has `read` is only
    being quoted: a member or a web page wrote it. With no call, the text comes back whole.
    """
    if not tools or "{" not in text:
        return text, ()
    prose, offered = without_reasoning(text), {tool.name: tool for tool in tools}
    done = [(call.name, _decoded(call.arguments)) for call in made]
    sources = cache(lambda: _letters(" ".join(read)))
    for start, end, value in _json_in(prose):
        new = [call for call in _calls_in(value, offered) if call not in done]
        if new and _letters(prose[start:end]) not in sources():
            calls = (ToolCall(f"call_{token_hex(6)}", name, json.dumps(arguments)) for name, arguments in new)
            return without_artifacts(_OPEN_FENCE.sub("", prose[:start].rstrip())).strip(), tuple(calls)
    return text, ()


def _letters(text: str) -> str:
    """A quotation keeps these, however it is spaced, fenced or escaped."""
    return re.sub(r"[\W_]+", "", text)


def _json_in(prose: str) -> Iterator[tuple[int, int, object]]:
    position = 0
    while opening := _START.search(prose, position):
        position = opening.end() + 1
        with suppress(ValueError, RecursionError):
            value, position = json.JSONDecoder(strict=False).raw_decode(prose, opening.end())
            name = opening["tagged"] or opening["marked"] or opening["told"]
            yield opening.start(), position, {"name": name, "arguments": value} if name else value


def _calls_in(value: object, offered: Mapping[str, ToolSpec]) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _calls_in(item, offered)
    elif isinstance(value, dict):
        for key in ENVELOPE_KEYS & value.keys():
            yield from _calls_in(value[key], offered)
        naming = next((key for key in value if key in NAME_KEYS and str(value[key]) in offered), None)
        if naming is None:
            return
        tool, rest = value[naming], {key: one for key, one in value.items() if key != naming}
        if rest.keys() <= offered[tool].parameters.get("properties", {}).keys():
            yield tool, rest
        elif (given := ARGUMENT_KEYS & rest.keys()) and "description" not in rest:  # that would define the tool
            yield tool, _decoded(rest[min(given)])


def _decoded(arguments: object) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(arguments) if isinstance(arguments, str) else arguments or {}
    return arguments

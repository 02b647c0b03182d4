"""Removing what a model's machinery leaks into its text: template tokens and tool calls."""

import json
import re
from collections.abc import Collection

from bot.speech.code import Block, code_blocks

_ROLE_START = r"(?:<\|(?:im_start|start|start_header_id)\|>|<start_of_turn>)"
_ANOTHER_TURN = re.compile(
    rf"(?:{_ROLE_START}\s*(?:user|system|tool)|<[|｜](?i:user|system)[|｜]>|\[INST\]).*", re.DOTALL
)
_TOKEN = re.compile(
    rf"""
      {_ROLE_START} (?:assistant|model) | <\|channel\|>final
    | <[|｜] [\w▁]+ [|｜]> | </?(?:start|end)_of_turn> | <(?:bos|eos)> | \[/INST\] | \[TOOL_CALLS\]
    """,
    re.VERBOSE,
)
_SEQUENCE_MARK = re.compile(r"\A\s*<s>|</s>\s*\Z")

_TOOL_TAG = r"(?:tool_(?:calls?|use|code|response|result)|function_(?:calls?|results?))"
_TOOL_MARKUP = re.compile(
    rf"""
      <(?P<tag> {_TOOL_TAG} | function(?==) | invoke(?=\ name=) ) \b [^<>]*> .*? (?: </(?P=tag)> | \Z )
    | </{_TOOL_TAG}>
    | <｜tool▁calls▁begin｜> .*? (?: <｜tool▁calls▁end｜> | \Z )
    | \[TOOL_CALLS\] \w+ (?:\[ARGS\])? \{{ [^\n]*
    """,
    re.VERBOSE | re.DOTALL,
)

NAME_KEYS = {"name", "tool", "tool_name", "function", "action"}
ARGUMENT_KEYS = {"arguments", "args", "parameters", "input", "tool_input", "action_input"}
ENVELOPE_KEYS = {"tool_calls", "tool_call", "function_call", "function"}
_JSON_START = re.compile(r'(?:\[\s*)?\{\s*"')
_BROKEN_CALL = re.compile(r'(?:\[\s*)?\{\s*"name"\s*:\s*"[\w.-]+"\s*,\s*"arguments"\s*:.*?(?=\n\n|\Z)', re.DOTALL)


def without_artifacts(prose: str) -> str:
    prose = _TOKEN.sub("", _TOOL_MARKUP.sub("", _ANOTHER_TURN.sub("", prose)))
    if "<s>" not in prose.lstrip()[1:]:  # opened in mid-text, it is HTML
        prose = _SEQUENCE_MARK.sub("", prose)
    return _without_json_calls(prose)


def without_fenced_calls(text: str, tools: Collection[str]) -> str:
    """Only those of a tool on offer, since any other may be an example that somebody asked for."""
    for block in reversed(list(code_blocks(text))) if tools and "```" in text else ():
        if _may_be_call(block, text[block.code_start : block.code_end].strip(), tools):
            text = text[: block.start] + text[block.end :]
    return text


def _may_be_call(block: Block, code: str, tools: Collection[str]) -> bool:
    if re.fullmatch(_TOOL_TAG, block.language):
        return True
    if not block.is_closed:  # it is still being written, so there is no telling yet
        return block.language in ("", "json") and code[:1] in "{[<"
    return any(f'"{name}"' in code for name in tools) and not without_artifacts(code).strip()


def _without_json_calls(prose: str) -> str:
    position = 0
    while opening := _JSON_START.search(prose, position):
        start = opening.start()
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(prose, start)
            is_call = _is_call(value)
        except (ValueError, RecursionError):
            broken = _BROKEN_CALL.match(prose, start)
            is_call, end = bool(broken), (broken or opening).end()
        prose, position = (prose[:start] + prose[end:], start) if is_call else (prose, end)
    return prose


def _is_call(value: object) -> bool:
    """Only a name with arguments and nothing more, so that JSON which somebody asked for stays."""
    if isinstance(value, list):
        return bool(value) and all(map(_is_call, value))
    if not isinstance(value, dict):
        return False
    keys = value.keys() - {"id", "type", "index"}
    if len(keys) == 1 and keys <= ENVELOPE_KEYS:
        return _is_call(value[keys.pop()])
    return len(keys) == 2 and bool(keys & NAME_KEYS and keys & ARGUMENT_KEYS)

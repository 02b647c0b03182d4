"""Structured answers: the schema that asks for one, and reading what comes back."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from bot.llm.errors import MalformedError
from bot.text.reasoning import without_reasoning

T = TypeVar("T", bound=BaseModel)

_OBJECT_START = re.compile(r"""\{\s*["']?\w+["']?\s*:""")
_REFUSED_IN_A_CHOICE = re.compile(r'["\\\x00-\x1f]')

_YAML_BLOCK = re.compile(r"^[a-z_]+:(?: .*)?$(?:\n(?:[a-z_]+:.*|[ -].*|)$)*", re.MULTILINE)
_LONGEST_YAML = 8000


@lru_cache(maxsize=256)
def strict_schema(form: type[BaseModel]) -> dict[str, Any]:
    """The form's JSON Schema with every field required and no others allowed. Callers share it: do not change it."""
    schema = form.model_json_schema()
    _tighten(schema)
    tight: dict[str, Any] = _swapped(schema, _stand_ins(form))
    return tight


@lru_cache(maxsize=256)
def _stand_ins(form: type[BaseModel]) -> dict[str, str]:
    """For each choice that OpenAI would refuse in a schema, such as a name with a nickname in quotes."""
    choices, stand_ins = list(_choices(form.model_json_schema())), dict[str, str]()
    for choice in filter(_REFUSED_IN_A_CHOICE.search, dict.fromkeys(choices)):
        plain = _REFUSED_IN_A_CHOICE.sub(lambda match: "'" if match[0] == '"' else " ", choice)
        while plain in (*choices, *stand_ins.values()):
            plain += "_"
        stand_ins[choice] = plain
    return stand_ins


def _choices(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        listed = node["enum"] if isinstance(node.get("enum"), list) else [node.get("const")]
        yield from (one for one in listed if isinstance(one, str))
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from _choices(child)


def _swapped(node: Any, texts: dict[str, str]) -> Any:
    if not texts:
        return node
    if isinstance(node, dict):
        return {key: _swapped(child, texts) for key, child in node.items()}
    if isinstance(node, list):
        return [_swapped(child, texts) for child in node]
    return texts.get(node, node) if isinstance(node, str) else node


def describe_form(form: type[BaseModel]) -> str:
    """The form in words, for a server that ignores the schema that it is sent."""
    return f"Answer with one JSON object and nothing else. Its JSON Schema: {json.dumps(strict_schema(form))}"


def read_form(form: type[T], text: str) -> T:
    """Find the answer among reasoning, fences and prose, and validate it."""
    problem, meant = "it holds no JSON object", {plain: choice for choice, plain in _stand_ins(form).items()}
    for candidate in _objects_in(text):
        if not isinstance(candidate, dict) or (candidate and candidate.keys().isdisjoint(form.model_fields)):
            continue  # it would pass for a form whose fields all have defaults
        try:
            return form.model_validate(_swapped(candidate, meant))
        except ValidationError as error:
            # Pydantic's own message quotes the answer, which may quote a person.
            problem = ", ".join(
                f"{each['type']} in {next((name for name in each['loc'] if name in form.model_fields), 'it')}"
                for each in error.errors()
            )
    raise MalformedError(f"the answer does not fit {form.__name__}: {problem}")


def _objects_in(text: str) -> Iterator[Any]:
    yield from _json_in(text)
    yield from _yaml_in(without_reasoning(text))


def _yaml_in(text: str) -> Iterator[Any]:
    """The first run of `key: value` lines and what hangs from them. Aliases could blow it up, so none is read."""
    if (block := _YAML_BLOCK.search(text[:_LONGEST_YAML])) and not re.search(r"(?:[:-] |[\[{,] ?)[&*]\w", block[0]):
        with suppress(YAMLError, ValueError, TypeError, RecursionError):
            yield YAML(typ="safe", pure=True).load(block[0])


def _json_in(text: str) -> list[Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(whole := json.loads(text), dict):
            return [whole]

    import json_repair  # seldom needed

    if start := _OBJECT_START.search(text := without_reasoning(text)):
        with suppress(ValueError, RecursionError):
            found = json_repair.loads(text[start.start() :])
            # Of several objects, the last is the likeliest to be the answer and not an example.
            return found[::-1] if isinstance(found, list) else [found]
    return []


def _tighten(node: dict[str, Any]) -> None:
    if "properties" in node:
        node |= {"required": list(node["properties"]), "additionalProperties": False}
    if "oneOf" in node:
        node["anyOf"] = node.pop("oneOf")
        node.pop("discriminator", None)
    if "$ref" in node and len(node) > 1:  # nothing may stand beside a reference
        node["anyOf"] = [{"$ref": node.pop("$ref")}]
    if node.get("default", ...) is None:
        del node["default"]
    children = [*node.get("$defs", {}).values(), *node.get("properties", {}).values(), *node.get("anyOf", ())]
    for child in (*children, node.get("items")):
        if isinstance(child, dict):
            _tighten(child)

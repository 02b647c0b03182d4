"""JSON Schemas for editors, as forgiving as the reader is."""

from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from bot.files.shapes import Schema

_NOTES = ("description", "default")
_FRACTION = r"^(0?[.,]\d+|0|1([.,]0+)?|(100|\d\d?([.,]\d+)?)\s*%)$"
_NUMBER = r"^-?\d[\d,._' ]*$"
_TRUTH = r"^([Yy]es|[Nn]o|[Oo]n|[Oo]ff|[Tt]rue|[Ff]alse)$"


def editor_schema(form: Any, title: str) -> Schema:
    schema = TypeAdapter(form).json_schema()
    definitions = {name: _forgiving(definition) for name, definition in schema.pop("$defs", {}).items()}
    return {"$schema": GenerateJsonSchema.schema_dialect, "title": title, **_forgiving(schema), "$defs": definitions}


def _forgiving(schema: Schema) -> Schema:
    notes = {key: schema[key] for key in _NOTES if key in schema}
    rules = {key: value for key, value in schema.items() if key not in (*_NOTES, "title")}
    match rules:
        case {"anyOf": members}:
            rules["anyOf"] = [_forgiving(member) for member in members]
        case {"enum": _} | {"const": _}:
            pass
        case {"type": "object"}:
            if isinstance(other := rules.get("additionalProperties"), dict):
                rules["additionalProperties"] = _or_blank(_forgiving(other))
            for key, inner in rules.get("properties", {}).items():
                is_required = key in rules.get("required", ())
                rules["properties"][key] = _forgiving(inner) if is_required else _or_blank(_forgiving(inner))
        case {"type": "array", "items": item}:
            item = _forgiving(item)
            rules = {"anyOf": [rules | {"items": _or_blank(item)}, item]}
        case {"type": "string"}:
            rules["type"] = ["string", "number", "boolean"]  # as an editor sees `007` and `No`
        case {"type": "number" | "integer" as kind}:
            rules |= {"type": [kind, "string"], "pattern": _FRACTION if rules.get("maximum") == 1 else _NUMBER}
        case {"type": "boolean"}:
            rules |= {"type": ["boolean", "string"], "pattern": _TRUTH}
    return notes | rules


def _or_blank(schema: Schema) -> Schema:
    notes = {key: schema[key] for key in _NOTES if key in schema}
    members = schema.get("anyOf") or [{key: value for key, value in schema.items() if key not in notes}]
    blank = {"type": "null"}
    return notes | {"anyOf": [*(member for member in members if member != blank), blank]}

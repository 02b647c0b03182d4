"""Making a tool's schema one that model APIs take, since they refuse a whole request for one that they dislike.

What is dropped here costs nothing in safety: the tool's server still checks the arguments.
"""

from collections.abc import Mapping
from typing import Any

Schema = dict[str, Any]

MAX_DEPTH = 24

_UNIONS = ("anyOf", "oneOf", "allOf")
_BY_NAME = ("properties", "patternProperties", "$defs", "definitions")
_REFUSED_AT_TOP = (*_UNIONS, "not", "enum", "const", "$ref")
_REFUSED = ("$schema", "$id", "$comment")


def safe_schema(schema: Mapping[str, Any]) -> Schema:
    whole = _mended(dict(schema), schema, MAX_DEPTH)
    properties: Schema = {}
    for part in (*(member for union in _UNIONS for member in whole.get(union, ())), whole):
        properties |= (_target(part, whole) or {}).get("properties", {}) | part.get("properties", {})
    top = (_target(whole, whole) or {}) | whole | {"type": "object", "properties": properties}
    return {key: value for key, value in top.items() if key not in _REFUSED_AT_TOP}


def _mended(node: object, root: Mapping[str, Any], depth: int) -> Schema:
    if not isinstance(node, dict) or not depth:
        return {}
    mended: Schema = {}
    for key, value in node.items():
        if key in _BY_NAME:
            if isinstance(value, dict):
                mended[key] = {name: _mended(child, root, depth - 1) for name, child in value.items()}
        elif key in (*_UNIONS, "prefixItems"):
            if isinstance(value, list) and value:
                mended[key] = [_mended(member, root, depth - 1) for member in value]
        elif key == "items":  # in older drafts a list, with a schema for each place
            mended[key] = _mended({"anyOf": value} if isinstance(value, list) else value, root, depth - 1)
        elif key == "additionalProperties" and isinstance(value, dict):
            mended[key] = _mended(value, root, depth - 1)
        elif key == "required":
            if isinstance(value, list) and isinstance(known := node.get("properties"), dict):
                mended[key] = list(dict.fromkeys(name for name in value if isinstance(name, str) and name in known))
        elif key not in _REFUSED and (key != "$ref" or _target(node, root) is not None):
            mended[key] = value
    kinds = node["type"] if isinstance(node.get("type"), list) else [node.get("type")]
    if "array" in kinds:
        mended.setdefault("items", {})
    if "object" in kinds:
        mended.setdefault("properties", {})
    return mended


def _target(node: Schema, root: Mapping[str, Any]) -> Schema | None:
    """What the node refers to, if that is one of the root's own named schemas."""
    match str(node.get("$ref")).split("/"):
        case ["#"]:
            return dict(root)
        case ["#", section, name] if section in _BY_NAME and isinstance(named := root.get(section), dict):
            return target if isinstance(target := named.get(name), dict) else None
    return None

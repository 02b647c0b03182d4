"""From YAML nodes to values. The form decides what a word means, so `name: No` is a name and not false."""

import json
import re
from contextlib import suppress
from typing import Any

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from bot.files.problems import Place, Problem, nearest, suggestion
from bot.files.shapes import Shape
from bot.files.syntax import QUOTE_IT, is_blank, is_plain, line_of
from bot.files.text import plain_number, unquoted

_STANDARD_TAG = re.compile(r"tag:yaml\.org,2002:(str|int|float|bool|null|timestamp|seq|map|merge|value|yaml)")
_HASH_IN_TEXT = re.compile(r":?[ \t]+#+[^\s#]")
_HASH_COMPLAINT = f"would be cut short at the #. {QUOTE_IT}, or put a space after the # if it starts a comment"
_COMMA = "looks like the end of a number with a comma in it. Write numbers as 0.25 or 1000"
_EXPECTED = {
    "object": "should be lines of `key: value`, with a space after each colon",
    "array": "should be a list, with a dash and a space before each item",
    "string": f"should be text, but a colon, a dash or a bracket makes it something else. {QUOTE_IT}",
    "number": "should be a number",
    "integer": "should be a whole number",
    "boolean": "should be true or false",
}


class Reading:
    """One pass over one file. It goes on after a problem, so as to find them all."""

    def __init__(self, text: str) -> None:
        self.problems: list[Problem] = []
        self.settled: set[Place] = set()  # where a further complaint would only be an echo
        self.lines: dict[Place, int] = {}
        self._text = text

    def value(self, node: Node, shape: Shape, place: Place = ()) -> Any:
        self.lines.setdefault(place, line_of(node))
        if not _STANDARD_TAG.fullmatch(str(node.tag)) or self._has_idle_anchor(node):
            self._refuse(place, f"starts with ! or &, which means something in YAML. {QUOTE_IT}")
        elif isinstance(node, MappingNode) and (not shape.kinds or "object" in shape.kinds):
            return self._mapping(node, shape, place)
        elif isinstance(node, SequenceNode) and (not shape.kinds or "array" in shape.kinds):
            return self._list(node.value, shape, place)
        elif isinstance(node, ScalarNode) and (not shape.kinds or shape.kinds - {"object", "array", "null"}):
            return self._scalar(node, shape, place)
        elif "array" in shape.kinds and not (is_plain(node) and _is_list_like(node.value)):
            return self._list([node], shape, place)
        elif "array" in shape.kinds:
            self._refuse(place, 'looks like several items. Write a list as [one, two], or one item in "quotes"')
        else:
            self._refuse(place, _expected(shape, place))
        return None

    def _mapping(self, node: MappingNode, shape: Shape, place: Place) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for key, (key_node, child) in self._entries(node, place).items():
            here = (*place, key)
            self.lines[here] = line_of(key_node)
            if (inner := shape.under(key)) is None:
                is_cut_off = node.flow_style and key.isdigit() and is_blank(child)
                self._refuse(here, _COMMA if is_cut_off else _unknown(key, shape))
                self.settled.add((*place, nearest(key, shape.keys) or key))
            elif is_blank(child) and "string" in inner.kinds | inner.item.kinds and self._hash_follows(key_node):
                self._refuse(here, _HASH_COMPLAINT)
            elif node.flow_style and is_blank(child) and not inner.kinds:  # as in {top_p:0.8} and {top_p: 0,8}
                self._refuse(here, "has no value. Put a space after each colon, and write 0.8 rather than 0,8")
            elif not _is_left_out(child, is_required=shape.requires(key)) or str(child.tag).startswith("!"):
                values[key] = self.value(child, inner, here)
            elif inner.kinds == {"object"} and key not in shape.keys:
                values[key] = {}  # a named entry with every default
        return values

    def _entries(self, node: MappingNode, place: Place) -> dict[str, tuple[Node, Node]]:
        own: dict[str, tuple[Node, Node]] = {}
        merged: dict[str, tuple[Node, Node]] = {}
        for key_node, child in node.value:
            sources = child.value if isinstance(child, SequenceNode) else [child]
            if not isinstance(key_node, ScalarNode):
                self._refuse(place, f"starts with a bracket, which means something in YAML. {QUOTE_IT}")
            elif key_node.value == "<<" and all(isinstance(source, MappingNode) for source in sources):
                for source in sources:
                    merged = self._entries(source, place) | merged
            elif (key := unquoted(key_node.value.strip())) in own:
                complaint = f"is already on line {line_of(own[key][0])}. Keep one, or start a new item with a dash"
                self.problems.append(Problem(line_of(key_node), (*place, key), complaint))
            else:
                own[key] = (key_node, child)
        return merged | own

    def _list(self, nodes: list[Node], shape: Shape, place: Place) -> list[Any]:
        item, values = shape.item, list[Any]()
        for node in nodes:
            if not is_blank(node) or ("string" in item.kinds and self._hash_follows(node)):
                values.append(self.value(node, item, (*place, len(values))))
        return values

    def _scalar(self, node: ScalarNode, shape: Shape, place: Place) -> Any:
        # JSON writes an emoji as two escapes, which the parser leaves apart.
        text = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\xa0", " ")
        if is_plain(node):
            text = unquoted(text)
        if choices := shape.choices:
            if text not in choices:
                self._refuse(place, f"cannot be {text[:60]!r}. {suggestion(text, choices)}")
        elif "string" in shape.kinds:
            if is_plain(node) and self._hash_follows(node):
                self._refuse(place, _HASH_COMPLAINT)
        elif shape.kinds & {"number", "integer"}:
            return plain_number(text, is_fraction=shape.is_fraction)
        elif not shape.kinds and is_plain(node):
            with suppress(ValueError, RecursionError):  # where anything goes, only what JSON would call one is a number
                return json.loads(text.lower() if str(node.tag).endswith(":bool") else text)
        return text

    def _hash_follows(self, node: Node) -> bool:
        """As in `The #1 cook` or `lives in #general`, where YAML sees a comment."""
        return _HASH_IN_TEXT.match(self._text, node.end_mark.index) is not None

    def _has_idle_anchor(self, node: Node) -> bool:
        """As in `&c. and so on`, where YAML would drop the first word."""
        return is_plain(node) and node.anchor is not None and f"*{node.anchor}" not in self._text

    def _refuse(self, place: Place, complaint: str) -> None:
        self.problems.append(Problem(self.lines[place], place, complaint))
        self.settled.add(place)


def _expected(shape: Shape, place: Place) -> str:
    """Whoever lists bare words, as in `traits: [shy, grumpy]`, needs to be told the keys."""
    complaint = next(complaint for kind, complaint in _EXPECTED.items() if kind in shape.kinds)
    return f"{complaint}. Its keys are: {', '.join(shape.keys)}" if place and shape.keys else complaint


def _unknown(key: str, shape: Shape) -> str:
    """A key that lost its indent is right, but in the wrong place."""
    homes = [name for name in shape.keys if (inner := shape.under(name)) and key in (*inner.keys, *inner.item.keys)]
    if homes and not nearest(key, shape.keys):
        return f"is not a known key here. Indent it under {' or '.join(f'`{home}:`' for home in homes)}"
    return f"is not a known key. {suggestion(key, shape.keys)}"


def _is_left_out(node: Node, *, is_required: bool) -> bool:
    """Programs write `null` for an optional key that they have no value for."""
    return is_blank(node) or (is_plain(node) and node.value in ("null", "~") and not is_required)


def _is_list_like(text: str) -> bool:
    """Whether it has a bullet, or has commas and is no sentence."""
    return bool(re.match(r"[•–—]|-\w.* -\w", text)) or (bool(re.search("[,;]", text)) and text[-1] not in ".!?…")

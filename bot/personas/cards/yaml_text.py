"""YAML that is pleasant to edit, and that reads back as just what was written."""

import io
import json
import re
from collections.abc import Sequence
from textwrap import indent
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, SequenceNode
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from bot.files.syntax import parse
from bot.personas.lorebook import LoreEntry

LONG = 80  # characters

# The reader takes odd spaces and curly quotes for slips of the keyboard, unless they are in straight quotes.
_ODD_SPACE = re.compile(r"[^\S \n]")
_CURLY_QUOTES = ("“", "„", "‘")


def as_yaml(value: Any) -> str:
    yaml = YAML(pure=True)
    yaml.width = 10**9  # its folding can add or lose a space
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(_styled(value), text := io.StringIO())
    return text.getvalue()


def with_entries(text: str, entries: Sequence[LoreEntry]) -> str:
    """Add to a file's `lorebook` in place, so that its comments and layout stay. The caller checks the result."""
    added = [entry.model_dump(mode="json", exclude_defaults=True) for entry in entries]
    whole = as_yaml({"lorebook": added})
    text = text.removesuffix("\n") + "\n" if text else ""
    pairs = root.value if isinstance(root := parse(text), MappingNode) else []
    place = next((place for place, (key, _) in enumerate(pairs) if key.value == "lorebook"), None)
    if place is None:
        return text + whole
    key, book = pairs[place]
    if not isinstance(book, SequenceNode):
        return text[: key.start_mark.index] + whole + text[book.end_mark.index :].removeprefix("\n")
    if book.flow_style:
        end = book.value[-1].end_mark.index if book.value else book.start_mark.index + 1
        return text[:end] + (", " if book.value else "") + json.dumps(added, ensure_ascii=False)[1:-1] + text[end:]
    end = text.rfind("\n", 0, book.end_mark.index) + 1
    items = re.sub(r"(?m)^  ", "", whole.partition("\n")[2])
    return text[:end] + indent(items, " " * book.start_mark.column, lambda line: line != "\n") + text[end:]


def _styled(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _styled(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_styled(item) for item in value]
    if not isinstance(value, str):
        return value
    if _ODD_SPACE.search(value):
        return DoubleQuotedScalarString(value)
    if "\n" in value or len(value) > LONG:
        return LiteralScalarString(value)
    return DoubleQuotedScalarString(value) if value.startswith(_CURLY_QUOTES) else value

"""From text to a tree of YAML nodes, which still know their lines and their spelling."""

import re
import warnings
from functools import lru_cache
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer, MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.reader import ReaderError

from bot.files.problems import Problem, UnreadableError
from bot.files.text import MAX_BYTES

MAX_DEPTH = 30
MAX_VALUES = 30_000
QUOTE_IT = 'Put the whole text in "quotes"'

_TOO_DEEP = f"is nested more than {MAX_DEPTH} deep, or holds itself. Flatten it"
_NODE_WEIGHT = 10  # in characters, so that a flood of empty values counts too
_KEY = re.compile(r"\s*(?:- +)*([\w-]+) *:(?: |\t|$)")
_VALUE = r"^\s*(?:(?:- +)*[\w -]+: +|(?:- +)+)"
# Pasted from a web page, the spaces that give a line its structure are often of another kind.
_STRUCTURE = re.compile(r"(?m)^[^\S\n]*(?:-[^\S\n]+)*(?:[\w-]+[^\S\n]*:[^\S\n]+)?")
_ODD_SPACE = re.compile(r"[^\S\t\n]")

_SLIPS = {
    r"^ *\t": "is indented with a tab. Use spaces",
    r"^\s*\*\S*:(\s|$)": 'has a key that starts with *, which means something in YAML. Put it in "quotes"',
    _VALUE + r"(\{\{|[*&!%@`]|[>|] *[^\s\d+#-])": f"starts with a sign that means something in YAML. {QUOTE_IT}",
    r"""^\s*(?:- +)*[\w-]+: +[^\s"'\[{#][^#]*:(\s|$)""": f"has a colon in its text. {QUOTE_IT}",
    _VALUE + r"(\[[^\]]*|\{[^}]*)$": "has a bracket that is never closed. Close it, or put the text in quotes",
    _VALUE + r"""("[^"]*|'[^']*)$""": "has a quote that is never closed. Close it",
    _VALUE + r"""(".*"|'.*'|\[.*\])[^"'\]#]*[^\s"'\]#]\s*$|""" + _VALUE + r"""("[^"]*"|'[^']*')\w""": (
        "goes on after a closing quote or bracket. Write >- after the colon, and the text indented on the next line"
    ),
    r"^\s*(?:- +)*[\w-]+(:[^\s/]| *[=：])": "needs a colon and a space after the key, as in `name: Mira`",
    r"^\s*```": "is a Markdown fence. Remove the line",
}


class _CountingComposer(Composer):
    """A megabyte of tiny values would take half a minute to parse, so stop part of the way."""

    count = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.count += 1
        if self.count > MAX_VALUES:
            line = self.parser.peek_event().start_mark.line + 1
            raise UnreadableError(Problem(line, (), f"goes past {MAX_VALUES:,} keys and values. Shorten the file"))
        return super().compose_node(parent, index)


@lru_cache(maxsize=32)  # a reload reads every file again, and most have not changed
def parse(text: str) -> Node | None:
    """The file's one document, if it has any. Raises UnreadableError."""
    text = _STRUCTURE.sub(lambda match: _plain_spaces(match[0]), text)
    yaml = YAML(typ="safe", pure=True)
    yaml.Composer = _CountingComposer
    yaml.max_depth = MAX_DEPTH
    try:
        with warnings.catch_warnings(action="ignore"):
            documents: list[Node] = [node for node in yaml.compose_all(text) if not is_blank(node)]
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise UnreadableError(Problem(line, (), "holds an invisible control character. Type the line again")) from None
    except MarkedYAMLError as error:
        raise UnreadableError(_explain(error, text.split("\n"))) from None
    except (ValueError, OverflowError, AssertionError):  # an escape past Unicode's end, or an unknown %YAML version
        raise UnreadableError(Problem(1, (), "is not valid YAML. Check its \\ escapes and % lines")) from None
    if len(documents) > 1:
        raise UnreadableError(Problem(line_of(documents[1]), (), "starts a second document. Give it its own file"))
    if documents:
        _weigh(documents[0], MAX_DEPTH, {})
    return documents[0] if documents else None


def line_of(node: Node) -> int:
    return int(node.start_mark.line) + 1


def is_plain(node: Node) -> bool:
    """Whether it is text with no quotes around it."""
    return isinstance(node, ScalarNode) and not node.style


def is_blank(node: Node) -> bool:
    return is_plain(node) and not node.value


def _plain_spaces(structure: str) -> str:
    """A tab after a colon is legal YAML, though the parser refuses it. One in an indent has no certain width."""
    return re.sub(r"(?<=:) *\t\s*", lambda gap: " " * len(gap[0]), _ODD_SPACE.sub(" ", structure))


def _weigh(node: Node, depth_left: int, known: dict[tuple[int, int], int]) -> int:
    """The node's size with every alias written out, found without writing any out."""
    if not depth_left:
        raise UnreadableError(Problem(line_of(node), (), _TOO_DEEP))
    if isinstance(node, ScalarNode):
        return _NODE_WEIGHT + len(node.value)
    if (key := (id(node), depth_left)) not in known:
        children = [part for pair in node.value for part in pair] if isinstance(node, MappingNode) else node.value
        known[key] = _NODE_WEIGHT + sum(_weigh(child, depth_left - 1, known) for child in children)
    if known[key] > 2 * MAX_BYTES:
        raise UnreadableError(Problem(line_of(node), (), "is too large once its *aliases are written out. Use fewer"))
    return known[key]


def _explain(error: MarkedYAMLError, lines: list[str]) -> Problem:
    """The parser often stops a line or two after the slip, so look at where its last construct began, too."""
    stopped = min(error.problem_mark.line, len(lines) - 1)
    began = error.context_mark.line if error.context_mark and "block" not in error.context else stopped
    if isinstance(error, MaxDepthExceededError):
        return Problem(stopped + 1, (), _TOO_DEEP)
    if "escape" in error.problem:
        return _at(stopped, lines, "has a \\ inside double quotes. Write it twice, or use 'single quotes'")
    for number in (began, stopped, max(stopped - 1, 0)):
        for slip, complaint in _SLIPS.items():
            if re.search(slip, lines[number][:2000]):
                return _at(number, lines, complaint)
    if "flow" in (error.context or ""):
        return _at(began, lines, "has a slip inside its brackets. Put commas between items, and quotes around each")
    return _at(
        began,
        lines,
        "does not fit the lines above. Line up keys and dashes that belong together, and indent text that runs on",
    )


def _at(number: int, lines: list[str], complaint: str) -> Problem:
    key = _KEY.match(lines[number])
    return Problem(number + 1, (key[1],) if key else (), complaint)

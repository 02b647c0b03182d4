"""Markdown tables, which a chat shows as a jumble of bars, as columns in a code block or else as a list."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from bot.speech.code import code_blocks

WIDEST = 56  # characters; a wider block wraps on a small screen
MOST_GROWTH = 4  # a list repeats the headings on every row

_BAR = re.compile(r"(?<![\\|])\|(?!\|)")  # two together are a spoiler
_RULE = re.compile(r":?-+:?")
_NEEDS_RENDERING = re.compile(r"\|\||~~|https?://|:\w+:|#\w|[^\x00-\u052f\u2010-\u22ff]")  # or is of uneven width
_STYLE = re.compile(r"\*\*|`")

Row = Sequence[str]


def without_tables(text: str) -> str:
    if "|" not in text:
        return text
    pieces, position = [], 0
    for block in code_blocks(text):
        pieces += [_in_prose(text[position : block.start]), text[block.start : block.end]]
        position = block.end
    return "".join([*pieces, _in_prose(text[position:])])


def _in_prose(prose: str) -> str:
    lines, kept, number = prose.split("\n"), [], 0
    rows = [*map(_cells, lines), []]
    while number < len(lines):
        head, rule = rows[number : number + 2]
        if head and len(rule) == len(head) and all(map(_RULE.fullmatch, rule)):
            end = rows.index([], number)
            written, new = "\n".join(lines[number:end]), _laid_out(head, rows[number + 2 : end])
            kept.append(new if len(new) <= MOST_GROWTH * len(written) else written)
            number = end
        else:
            kept.append(lines[number])
            number += 1
    return "\n".join(kept)


def _cells(line: str) -> list[str]:
    if len(cells := _BAR.split(line.strip())) < 2:
        return []
    return [cell.strip().replace("\\|", "|") for cell in cells[not cells[0] : len(cells) - (not cells[-1])]]


def _laid_out(head: Row, body: Sequence[Row]) -> str:
    plain = [[_STYLE.sub("", cell) for cell in row] for row in (head, *body)]
    widths = [max(map(len, column)) for column in zip_longest(*plain, fillvalue="")]
    is_plain = not any(_NEEDS_RENDERING.search(cell) for row in plain for cell in row)
    if body and not (is_plain and sum(widths) + 2 * len(widths) <= WIDEST):
        return "\n".join(_as_item(head, row) for row in body)
    plain.insert(1, ["─" * width for width in widths])
    return "\n".join(["```", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in plain), "```"])


def _as_item(head: Row, row: Row) -> str:
    pairs = zip_longest(head, row, fillvalue="")
    return "- " + " · ".join(f"**{_STYLE.sub('', name)}:** {cell}" if name else cell for name, cell in pairs if cell)

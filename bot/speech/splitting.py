"""Cutting a long reply into posts."""

import re
from collections.abc import Iterator, Sequence

import regex

from bot.speech.code import Block, code_blocks, with_last_block_closed

# Each matches where a part may end. None ends before `-#`, which would turn into small print at the start of a post.
_PARAGRAPH = re.compile(r"\S(?=[^\S\n]*+\n[^\S\n]*+\n)")
_LINE = re.compile(r"\S(?=[^\S\n]*+\n)")
_SENTENCE = re.compile(
    r"""
    (?: (?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bDr)(?<!\bSt) [.!?…؟।] ["'”’)\]*_~|]*+ (?=\s++[^a-z])
      | [。！？] [」』）”]*+ (?![。！？])
    ) (?!\s*-\#)
    """,
    re.VERBOSE,
)
_WORD = re.compile(r"\S(?=[ \t\u3000])(?!\s*-#)|[、，]")
_GRAPHEME = regex.compile(r"\X")
_LOOKAHEAD = 80

_SPACE_BETWEEN_PARTS = re.compile(r"\s*\n|(?<=\S)[^\S\n]+|")  # leaves the next line its indentation


def split(text: str, limit: int) -> list[str]:
    """Cut a text into parts of at most `limit` characters, losing only the blank space between them.

    Every part closes its code block, and the next one opens it again. A cut depends on nothing far beyond
    it, so the earlier parts stay as they are while a text grows.
    """
    if limit < 1:
        raise ValueError(f"A part cannot be {limit} characters long.")
    text = with_last_block_closed(text.rstrip())
    blocks = [block for block in code_blocks(text) if _can_be_reopened(block, limit)]
    parts = []
    start = _next_start(text, 0, blocks)
    while start < len(text):
        opening = block.opening if (block := _block_around(start, blocks)) else ""
        end = _best_end(text, start, start + limit - len(opening), blocks)
        closing = block.closing if (block := _block_around(end, blocks)) else ""
        if words := text[start:end].rstrip():
            parts.append(opening + words + closing)
        start = _next_start(text, end, blocks)
    return parts


def _can_be_reopened(block: Block, limit: int) -> bool:
    return block.code_start < block.code_end and len(block.opening + block.closing) <= limit // 2


def _block_around(position: int, blocks: Sequence[Block]) -> Block | None:
    return next((block for block in blocks if block.start < position < block.end), None)


def _next_start(text: str, end: int, blocks: Sequence[Block]) -> int:
    if (block := _block_around(end, blocks)) and end >= block.code_end:
        end = block.end  # only the fence is left, and the last part has closed it
    space = _SPACE_BETWEEN_PARTS.match(text, end)
    return space.end() if space else end


def _best_end(text: str, start: int, stop: int, blocks: Sequence[Block]) -> int:
    if len(text) <= stop:
        return len(text)
    blocks = [block for block in blocks if block.end > start and block.start < stop + _LOOKAHEAD]

    def fits(end: int) -> bool:
        if block := _block_around(end, blocks):
            return block.code_start < end <= min(block.code_end, stop - len(block.closing))
        return end <= stop

    return next(end for ends in _ends_by_merit(text, start, stop, blocks) for end in reversed(ends) if fits(end))


def _ends_by_merit(text: str, start: int, stop: int, blocks: Sequence[Block]) -> Iterator[Sequence[int]]:
    """Places to end a part, the best kind first, and each kind in the order of the text."""

    def ends(pattern: re.Pattern[str] | regex.Pattern[str]) -> list[int]:
        return [match.end() for match in pattern.finditer(text, start, stop + _LOOKAHEAD)]

    paragraphs = ends(_PARAGRAPH)
    # A code block is a paragraph of its own, which keeps it whole where it can be.
    edges = [edge for block in blocks for edge in (start + len(text[start : block.start].rstrip()), block.end)]
    outside_code = sorted(end for end in paragraphs + edges if end > start and not _block_around(end, blocks))
    kinds = (outside_code, paragraphs, ends(_LINE), ends(_SENTENCE), ends(_WORD))

    worth_a_post = start + (stop - start) // 4
    yield from ([end for end in kind if end > worth_a_post] for kind in kinds)
    yield from kinds
    yield ends(_GRAPHEME)
    yield range(start + 1, stop + 1)

"""Where the code is in a text of Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# For re.VERBOSE. Matches a code span, or a fenced block up to its closing fence or the end of the text.
CODE = r"""
    (?:
        (?: (?m:^) (?P<indent>[ \t]*+) | (?<!`) )
        (?P<fence> `{3,6}+ ) (?!`)
        (?: (?P<language> [\w+\#.-]{0,20}+ ) (?= [ \t\r]*+ (?:\n|\Z) )
          | (?(indent) | (?= \w | .*``` ) )  # in mid-sentence, three backticks may be only that
        )
        (?P<body> (?s:.*?) )
        (?: (?P<closer> (?P=fence) ) | \Z )
    |
        (?<!`) (?P<ticks> `{1,2}+ ) (?!`) .+? (?<!`) (?P=ticks) (?!`)
    )
"""
_CODE = re.compile(CODE, re.VERBOSE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Block:
    start: int
    code_start: int  # after the fence and its language
    code_end: int  # before any blank space at the end
    end: int
    fence: str
    language: str
    is_closed: bool

    @property
    def opening(self) -> str:
        return f"{self.fence}{self.language}\n"

    @property
    def closing(self) -> str:
        return f"\n{self.fence}"


def code_blocks(text: str) -> Iterator[Block]:
    for match in _CODE.finditer(text):
        if match["fence"]:
            yield Block(
                start=match.start("fence"),
                code_start=match.start("body"),
                code_end=match.start("body") + len(match["body"].rstrip()),
                end=match.end(),
                fence=match["fence"],
                language=match["language"] or "",
                is_closed=bool(match["closer"]),
            )


def with_last_block_closed(text: str) -> str:
    for block in code_blocks(text):
        if not block.is_closed and block.code_start < block.code_end:
            return re.sub(r"\n[ \t]*`{1,2}\Z", "", text) + block.closing  # the text may stop halfway through a fence
    return text

"""Markdown and plain text. What is under a heading stays as it was written."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from bot.knowledge.reading.sections import MINOR, TITLE, Heading, Piece, Text, could_head, is_question

# Only the blocks are needed. Nested quotes and link definitions can take quadratic time, and hold no headings.
_PARSER = MarkdownIt().disable(["inline", "blockquote", "reference"])

_FRONT_MATTER = re.compile(r"\s*+(---|\+\+\+) *\n((?:(?:[a-z][\w-]*+ *[:=]|[ \t#\[]|- ).*+\n|\n)+?)\1 *(?:\n|$)")
_FIELD = re.compile(r"^(title|description) *[:=] *+(?![>|])(.+)", re.MULTILINE)
_BOLD = re.compile(r"(?:\d+[.)] +|Q[:.] *)?(\*\*|__)((?:(?!\1).)+)\1([?:]?)")
_ASKED = re.compile(r"(?:Q|Question) ?\d{0,3}[:.] +(.+)", re.IGNORECASE)  # as a plain FAQ marks its questions
_SUMMARY = re.compile(r"<summary>(.{1,500}?)</summary>")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_ANCHOR = re.compile(r"\{#[\w-]+\}$|</?(?:a|b|strong|h\d)\b[^<>]*>")
_CODE_OR_WORD = re.compile(r"(?<!`)(`++)[^`]++\1|[^\s`]+")
_ESCAPED_WORD = re.compile(r"(?!\\\\|\W*(?:[A-Za-z]:|\.|%\w+%)\\[^\\])(?:[^\\]|\\[!-/:-@\[-`{-~])+")


def pieces_of(text: str, *, has_escapes: bool) -> Iterator[Piece]:
    if front := _FRONT_MATTER.match(text):
        fields = {key: value.strip().strip("\"'") for key, value in _FIELD.findall(front[2])}
        yield Heading(TITLE, fields.get("title", ""))
        yield Text(fields.get("description", ""))
        text = text[front.end() :]
    lines, tokens = text.split("\n"), _PARSER.parse(text)
    for token in tokens:
        if token.type == "inline" and token.map and has_escapes:
            lines[slice(*token.map)] = map(_unescaped, lines[slice(*token.map)])
        elif token.type == "html_block" and token.map and token.content.lstrip().startswith("<!--"):
            _, is_closed, after = token.content.partition("-->")
            if is_closed:
                lines[slice(*token.map)] = [*[""] * (token.map[1] - token.map[0] - 1), after.strip()]
    done = 0
    for start, end, heading in _headings(tokens, lines):
        yield Text("\n".join(lines[done:start]))
        yield heading._replace(text=_unescaped(heading.text)) if has_escapes else heading
        done = end
    yield Text("\n".join(lines[done:]))


def _headings(tokens: list[Token], lines: list[str]) -> Iterator[tuple[int, int, Heading]]:
    """Each with the lines that it takes up."""
    for at, token in enumerate(tokens):
        if not token.map:
            continue
        start, end = token.map
        if token.type == "heading_open":
            # Several lines over a row of dashes are a paragraph and a divider, whatever the standard says.
            if end - start <= 2:
                yield start, end, Heading(int(token.tag[1]), _plain(tokens[at + 1].content))
        elif token.type in ("paragraph_open", "html_block"):
            for row in range(start, end):
                if title := _minor_heading(lines[row].strip(), is_first=row == start):
                    yield row, row + 1, Heading(MINOR, _plain(title))


def _minor_heading(line: str, *, is_first: bool) -> str | None:
    if bold := _BOLD.fullmatch(line):
        title = bold[2].strip() + bold[3]
        return title if (could_head if is_first else is_question)(title) else None
    if (asked := _ASKED.fullmatch(line)) and is_question(asked[1]):
        return asked[1]
    summary = _SUMMARY.fullmatch(line.removeprefix("<details>").strip())
    return summary[1] if summary else None


def _plain(title: str) -> str:
    title = _ANCHOR.sub("", _LINK.sub(r"\1", title)).strip()
    return title[2:-2] if re.fullmatch(r"\*\*[^*]+\*\*", title) else title


def _unescaped(line: str) -> str:
    r"""Exporters write `save\_dir`. People write `C:\_saves` and `\\server`, which must stay, as must code."""

    def mend(word: re.Match[str]) -> str:
        return re.sub(r"\\(.)", r"\1", word[0]) if not word[1] and _ESCAPED_WORD.fullmatch(word[0]) else word[0]

    return _CODE_OR_WORD.sub(mend, line) if "\\" in line else line

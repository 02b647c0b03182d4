"""What we add around a post's text on the way out, and take off again when we read it back."""

import re

import discord

MESSAGE_LIMIT = 2000
NAME_LIMIT = 80

_LABEL = re.compile(r"\*\*(.+):\*\*(?:\n|\Z)")
_SMALL_PRINT = "-# "


def frame(text: str, *, speaker: str | None = None, answering: str | None = None) -> str:
    """Each addition has a line to itself, so that text which opens with a fence, a heading or a list still renders."""
    lines = []
    if answering:
        lines.append(f"{_SMALL_PRINT}↪ {answering}")
    if speaker:
        lines.append(f"**{discord.utils.escape_markdown(speaker[:NAME_LIMIT])}:**")
    return "\n".join([*lines, text])


def in_small_print(text: str) -> str:
    """Each line needs its own mark. A text with no room for the marks stays as it is."""
    marked = "\n".join(_SMALL_PRINT + line.strip() for line in text.splitlines() if line.strip())
    return marked if len(marked) <= TEXT_LIMIT else text


def unframe(content: str, *, labelled: bool) -> tuple[str | None, str]:
    """Return the speaker that the label names, if any, and the bare text."""
    speaker, text = None, _without_small_print(content)
    if labelled and (label := _LABEL.match(text)):
        speaker, text = re.sub(r"\\(.)", r"\1", label[1]), _without_small_print(text[label.end() :])
    return speaker, text


def jump_link(server: str, channel: str, message: str) -> str:
    return f"https://discord.com/channels/{server}/{channel}/{message}"


def _without_small_print(text: str) -> str:
    # Only at the edges, where we put it: further in, such a line may be part of a diff.
    lines = text.split("\n")
    for edge in (0, -1):
        while lines and lines[edge].startswith(_SMALL_PRINT):
            del lines[edge]
    return "\n".join(lines).strip("\n")


_LONGEST_ID = str(2**64)
_LONGEST_FOOT = f"\n{_SMALL_PRINT}<@{_LONGEST_ID}> "
TEXT_LIMIT = MESSAGE_LIMIT - len(
    frame(_LONGEST_FOOT, speaker="*" * NAME_LIMIT, answering=jump_link(*[_LONGEST_ID] * 3))
)

"""A story as a file to keep."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from html import escape
from pathlib import Path
from typing import Annotated, Literal

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bot.api import Caller, File, Option, Records, Refusal, RefusalError, Result, command
from bot.stories.kinds import Beat, Story
from bot.stories.rights import sight_of
from bot.stories.words import WORDS, Worded
from bot.stories.world.chronicle import Chronicle

PART_BYTES = 8_000_000  # Discord takes 10 MiB
ENTRY_BYTES = 300  # the most markup around one message
HUE_STEP = 137  # the golden angle, which keeps a table's colours far apart
Format = Literal["html", "markdown"]

_PUNCTUATION = re.compile(r"[\\`*_\[\]<>&#|~$@!]|(?<=\w):(?=//)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?=\s|$)", re.I)
_EMPHASIS = re.compile(r"(\*{1,2})([^*\s](?:[^*\n]*[^*\s])?)\1")
_ACTION = re.compile(r"(?<![\\*])\\\*([^\s\\*][^\\*]*)(?<!\s)\\\*(?!\\\*)")  # once it has been escaped
_TURNING = re.compile("[\u202a-\u202e\u2066-\u2069]")  # these can make text read as something else


@dataclass(frozen=True, kw_only=True)
class Exported(Worded):
    code: str = "world.exported"
    messages: int
    part: int
    parts: int


@dataclass
class Exports:
    records: Records
    chronicle: Chronicle

    @command("scene export")
    async def export(
        self,
        caller: Caller,
        format: Annotated[Format, Option("A page to read, or Markdown to edit")] = "html",
        back: Annotated[int, Option("1 for the scene before the latest one here, and so on", least=0)] = 0,
        part: Annotated[int, Option("Which part, if it is too long for one file", least=1)] = 1,
    ) -> Result:
        """Get this scene, or one that has ended, as a file."""
        here = await self.records.of(Story, server=caller.room.server, room=caller.room.id)
        here.sort(key=lambda one: (one.ended_at is None, one.ended_at or 0, one.id), reverse=True)
        if not here:
            raise RefusalError.because("table.no_scene", WORDS)
        if back >= len(here):
            return Refusal("world.no_such_scene", {"scenes": len(here)}, catalogue=WORDS)
        may_see = sight_of(caller, story := here[back])
        beats = [*filter(may_see, await self.chronicle.beats(story))]
        if not (parts := await asyncio.to_thread(lambda: list(_parts(beats, format)))):
            return Refusal("world.nothing_yet", catalogue=WORDS)
        if part > len(parts):
            return Refusal("world.no_such_part", {"parts": len(parts)}, catalogue=WORDS)
        page = await asyncio.to_thread(written, caller.room.name, parts[part - 1], format)
        name = f"scene-{_day(beats[0].at)}{f'-{part}' * (len(parts) > 1)}.{'html' if format == 'html' else 'md'}"
        return Exported(messages=len(parts[part - 1]), part=part, parts=len(parts), files=(File(name, page.encode()),))


def written(room: str, beats: Sequence[Beat], form: Format) -> str:
    template = _templates().get_template("page.html" if form == "html" else "page.md")
    hues = {name: n * HUE_STEP % 360 for n, name in enumerate(dict.fromkeys(one.speaker for one in beats))}
    return template.render(title=WORDS.say("world.title", room=room), beats=beats, hues=hues, words=WORDS)


def _parts(beats: Sequence[Beat], form: Format) -> Iterator[list[Beat]]:
    part, size, shown = list[Beat](), 0, _as_html if form == "html" else _as_quote
    for beat in beats:
        more = len(shown(f"{beat.speaker}\n{beat.text}").encode()) + ENTRY_BYTES
        if part and size + more > PART_BYTES:
            yield part
            part, size = [], 0
        part.append(beat)
        size += more
    if part:
        yield part


def _as_text(text: str) -> str:
    """Markdown for one line, in which nothing is markup."""
    return _PUNCTUATION.sub(r"\\\g<0>", " ".join(_TURNING.sub("", text).split()))


def _as_quote(text: str) -> str:
    """Inside a quotation, where it cannot pass for a speaker's name. Only *actions* keep their marks."""
    lines = (_ACTION.sub(r"*\1*", _as_text(one)) for one in text.splitlines())
    return "\n".join(f"> {line}  " if line else ">" for line in lines)


def _as_html(text: str) -> str:
    def emphasised(match: re.Match[str]) -> str:
        return f"<em>{match[2]}</em>" if match[1] == "*" else f"<strong>{match[2]}</strong>"

    return _EMPHASIS.sub(emphasised, escape(_TURNING.sub("", text)))


def _day(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).date().isoformat()


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=lambda name: name == "page.html",
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"as_text": _as_text, "as_quote": _as_quote, "as_html": _as_html, "day": _day}
    return environment

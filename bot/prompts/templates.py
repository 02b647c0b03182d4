"""Filling in the template files of this folder."""

import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bot.llm import Message, Request

_OURS = Path(__file__).parent
_STRENGTHS = ((0.85, "always"), (0.6, "usually"), (0.35, "sometimes"), (0, "once in a while"))


def render(template: str, /, **values: object) -> str:
    return render_from(_OURS, template, **values)


def render_from(folder: Path, template: str, /, **values: object) -> str:
    """Fill in a prompt's template.

    For a package that has a folder of templates of its own. They may include ours.
    """
    return _environment(folder).get_template(f"{template}.md").render(values).strip()


def rehearsed(template: str, text: str, *, max_tokens: int, folder: Path | None = None, **values: object) -> Request:
    """A judgement of `text` alone, after a template's instructions and its examples, each `Q: ...` then `A: ...`."""
    system, *turns = re.split(r"\n+[QA]: ", render_from(folder or _OURS, template, **values))
    examples = (Message("assistant" if index % 2 else "user", turn) for index, turn in enumerate(turns))
    return Request(system=system, messages=(*examples, Message("user", text)), temperature=0, max_tokens=max_tokens)


def how_often(strength: float) -> str:
    """Models follow a word better than a number."""
    return next(word for floor, word in _STRENGTHS if strength >= floor) if strength else "never"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def quoted(text: str) -> str:
    """On one line, and between marks that it cannot close."""
    return '"' + _one_line(text).replace('"', "'") + '"'


@cache
def _environment(folder: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([folder, _OURS]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters |= {"how_often": how_often, "one_line": _one_line, "quoted": quoted}
    environment.filters["of"] = lambda key, mapping: mapping[key]
    return environment

"""`.env` files as people write them."""

import os
import re
from collections.abc import Collection
from io import StringIO
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from bot.files.problems import Problem, nearest
from bot.files.text import read_text, unquoted

_NEAR_MISS = 0.82  # OPENAI_KEY is one, and OPENROUTER_API_KEY is somebody else's


class EnvFile:
    """The settings that a file gives values to. No problem repeats a line, which might hold a key."""

    def __init__(self, path: Path, names: Collection[str], *, already_set: Collection[str]) -> None:
        self.values: dict[str, str] = {}
        self.lines: dict[str, int] = {}
        self.problems: list[Problem] = []
        self.near_misses: dict[str, Problem] = {}  # problems, unless another file asks for a variable of that name
        others = self._read(text := _text_of(path), names)
        for name, line in others.items():
            meant = nearest(name, names, _NEAR_MISS)
            if meant and meant not in {*self.values, *already_set} and f"${{{name}" not in text.upper():
                self.near_misses[name] = Problem(line, (name,), f"is not a setting. Did you mean {meant}?")

    def _read(self, text: str, names: Collection[str]) -> dict[str, int]:
        """Return the lines of the variables that are not settings."""
        others: dict[str, int] = {}
        good = ""
        for binding in parse_stream(StringIO(text)):
            source = binding.original.string
            line = binding.original.line + source[: -len(source.lstrip()) or None].count("\n")
            name = (binding.key or "").upper()
            if binding.error or (name and name not in names and binding.value is None):
                self.problems.append(Problem(line, (), "should be NAME=value, with any quote closed, or start with #"))
            elif not binding.value or re.search(r"^[^=]*=\s+#", source):
                continue  # left empty, so it undoes no earlier line
            elif name in names and re.search(r"[\0-\x1f]", binding.value.strip()):
                complaint = "has a line break, or a \\ in double quotes. Keep it on one line, in 'single quotes'"
                self.problems.append(Problem(line, (name,), complaint))
            else:
                (self.lines if name in names else others)[name] = line
                good += f"{source}\n"
        for name, value in dotenv_values(stream=StringIO(good)).items():  # which fills in ${OTHER}
            if name.upper() in names and (value := unquoted((value or "").strip())):
                self.values[name.upper()] = value
        return others


def read_variables(path: Path) -> dict[str, str]:
    """Every variable that has a value, for the files that name their own. The environment beats the file."""
    written = dotenv_values(stream=StringIO(_text_of(path)))
    return {name: unquoted(value.strip()) for name, value in (*written.items(), *os.environ.items()) if value}


def _text_of(path: Path) -> str:
    return read_text(path) if path.exists() and not path.is_dir() else ""  # a virtualenv is often named .env

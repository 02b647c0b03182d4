"""The one reader of YAML files. A new kind of file needs only a subclass of FileModel."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from bot.errors import ConfigError
from bot.files.problems import Place, Problem, UnreadableError, reworded
from bot.files.shapes import Shape
from bot.files.syntax import parse
from bot.files.text import read_text
from bot.files.values import Reading

T = TypeVar("T")

MAX_PROBLEMS = 50  # for one file; with more than that, it is some other kind of file


class FileModel(BaseModel):
    """A part of a YAML file. An unknown key is an error, so that a typo never passes for a default."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, use_attribute_docstrings=True, allow_inf_nan=False
    )


Form = FileModel  # as first released


def read_yaml(path: Path, form: type[T]) -> T:
    """Raise a ConfigError with one line for each problem, naming the file, the line and the field."""
    text = read_text(path)
    if not text.strip():  # as it is for a moment while an editor saves it
        raise ConfigError(f"{path}: is empty. Fill it in, or delete it.")
    try:
        root = parse(text)
    except UnreadableError as error:
        raise ConfigError(error.problem.in_file(path)) from None
    adapter, shape = _prepared(cast(Any, form))
    reading = Reading(text)
    try:
        result: T = adapter.validate_python(reading.value(root, shape) if root else {})
    except ValidationError as error:
        reading.problems.extend(_further_problems(error, reading))
    if reading.problems:
        lines = [problem.in_file(path) for problem in sorted(reading.problems, key=lambda problem: problem.line)]
        if len(lines) > MAX_PROBLEMS:
            lines[MAX_PROBLEMS:] = [f"{path}: has {len(lines) - MAX_PROBLEMS} more problems."]
        raise ConfigError("\n".join(lines))
    return result


@cache
def _prepared(form: Any) -> tuple[TypeAdapter[Any], Shape]:
    adapter = TypeAdapter(form)
    schema = adapter.json_schema()
    return adapter, Shape([schema], schema.get("$defs", {}))


def _further_problems(error: ValidationError, reading: Reading) -> Iterator[Problem]:
    for details in error.errors():
        known: Place = ()
        for part in details["loc"]:  # which also names the members of unions
            if (*known, part) in reading.lines:
                known = (*known, part)
        is_absent = details["type"] == "missing" and known[-1:] != details["loc"][-1:]
        place = (*known, details["loc"][-1]) if is_absent else known
        is_echo = (
            details["type"] == "too_short" and (*place, 0) in reading.lines and not details["ctx"]["actual_length"]
        )
        if not is_echo and not any(place[:length] in reading.settled for length in range(len(place) + 1)):
            reading.settled.add(place)
            yield Problem(reading.lines.get(known, 1), place, reworded(details))

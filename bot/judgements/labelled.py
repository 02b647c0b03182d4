"""Reading the labelled examples in examples/, where each file lists groups of `cases` with what to `expect` of them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from ruamel.yaml import YAML

from bot.files import shipped
from bot.judgements.judgement import Example, Like
from bot.personas.schema import Domain, Persona
from bot.prompts import Chat

C = TypeVar("C")

FOLDER = Path(__file__).parent / "examples"
EXAMPLE_PERSONA = Persona(name="Mira", description="An astronomer.", domain=Domain(name="astronomy"))


def labelled(name: str, case_of: Callable[[Any], C], folder: Path = FOLDER) -> list[Example[C]]:
    """Read a judgement's examples from a file.

    An expected value that is a mapping describes a `Like`.
    """
    return [
        Example(case_of(case), {field: _wanted(value) for field, value in group["expect"].items()}, _label(case))
        for group in YAML(typ="safe").load(folder / f"{name}.yaml")
        for case in group["cases"]
    ]


def chat_of(lines: str | Sequence[str]) -> Chat:
    *earlier, message = [lines] if isinstance(lines, str) else lines
    return Chat(message, earlier)


def shipped_principles() -> Sequence[str]:
    """The labels go by these, and not by the operator's own."""
    return tuple(YAML(typ="safe").load(shipped("data") / "principles.yaml")["principles"])


def _wanted(value: Any) -> object:
    return Like(**value) if isinstance(value, dict) else value


def _label(case: object) -> str:
    parts = list(case.values()) if isinstance(case, dict) else case
    return " / ".join(map(_label, parts)) if isinstance(parts, list) else str(parts)

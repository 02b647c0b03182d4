"""Ready-made personas, which are in no cast until somebody adds them. A template is a folder of one or more."""

from pathlib import Path
from typing import NamedTuple

from bot.files import shipped, yaml_files
from bot.personas.library import read_persona
from bot.personas.pictures import read_picture
from bot.personas.schema import Persona
from bot.wording import WordedError


class Member(NamedTuple):
    persona: Persona  # with neither id nor avatar, which are for whoever files it to give
    picture: bytes | None


class UnknownTemplateError(WordedError):
    pass


def template_names() -> list[str]:
    return sorted(folder.name for folder in _folder().iterdir() if yaml_files(folder))


def read_template(name: str) -> list[Member]:
    """May raise UnknownTemplateError."""
    if (name := name.strip().lower()) not in (names := template_names()):
        raise UnknownTemplateError.because("editing.no_template", names=names)
    return [
        Member(one.model_copy(update={"id": "", "avatar": None}), read_picture(one.avatar) if one.avatar else None)
        for one in map(read_persona, yaml_files(_folder() / name))
    ]


def _folder() -> Path:
    return shipped("personas") / "templates"

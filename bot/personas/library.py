"""Reading all that the operator wrote: personas, thermal profiles, principles and the shared lorebook."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from bot.errors import ConfigError
from bot.files import FileModel, find_yaml, read_yaml, shipped, yaml_files
from bot.personas.lorebook import LoreEntry, SharedLorebook
from bot.personas.names import fold
from bot.personas.profiles import Profiles, ThermalFile, load_profiles
from bot.personas.schema import Persona, is_web_address
from bot.settings import Settings


class PrinciplesForm(FileModel):
    principles: tuple[str, ...] | None = None
    """What every persona holds to. By default, the shipped list."""
    distress_help: Annotated[str, Field(min_length=1, max_length=350)] | None = None
    """Where somebody who may be in danger can turn. It is shown word for word. By default, the shipped wording."""


FORMS: Mapping[str, Any] = {
    "persona": Persona,
    "thermal": ThermalFile,
    "principles": PrinciplesForm,
    "lorebook": SharedLorebook,
}
_IN_DATA_DIR = ("thermal", "principles", "lorebook")


@dataclass(frozen=True, slots=True)
class Library:
    personas: tuple[Persona, ...]  # the default host comes first
    profiles: Profiles
    principles: tuple[str, ...]
    files: Mapping[Path, Persona] = field(default_factory=dict)
    lorebook: tuple[LoreEntry, ...] = ()  # shared by the whole cast
    distress_help: str = ""


def load_library(settings: Settings) -> Library:
    """Raise a ConfigError that lists every problem, if there is any."""
    library, problems = reread_library(settings, Library((), {}, ()))
    if problems:
        raise ConfigError("\n".join(problems))
    return library


def reread_library(settings: Settings, last: Library) -> tuple[Library, list[str]]:
    """The files as they are now, with what `last` had in place of each broken one, and the problems."""
    problems: list[str] = []
    files = _read_personas(settings.personas_dir, last.files, problems)
    personas = list(files.values())
    if wanted := settings.default_persona:
        personas.sort(key=lambda persona: not persona.is_called(wanted))
        if not problems and not personas[0].is_called(wanted):  # otherwise it may be in a broken file
            names = ", ".join(persona.name for persona in personas)
            problems.append(f"DEFAULT_PERSONA is {wanted!r}, but the cast is {names}. Name one of those.")
    profiles, principles, lorebook, distress_help = last.profiles, last.principles, last.lorebook, last.distress_help
    with noting(problems):
        profiles = load_profiles(settings.data_dir)
    with noting(problems):
        principles, distress_help = _read_principles(settings.data_dir)
    with noting(problems):
        shared = find_yaml(settings.data_dir, "lorebook")
        lorebook = read_yaml(shared, SharedLorebook).lorebook if shared else ()
    return Library(tuple(personas), profiles, principles, files, lorebook, distress_help), problems


def read_persona(path: Path) -> Persona:
    """With its id filled in, and the path of a local picture made absolute."""
    persona = read_yaml(path, Persona)
    if (avatar := persona.avatar) and not is_web_address(avatar):
        avatar = str(path.absolute().parent / avatar)
        if not os.path.isfile(avatar):  # noqa: PTH113 (pathlib's raises on a name that is too long)
            raise ConfigError(f"{path}: avatar: there is no picture at {avatar}. Put it there, or correct the path.")
    return persona.model_copy(update={"id": persona.id or path.stem, "avatar": avatar})


def library_paths(settings: Settings) -> list[Path]:
    """Every file that the library is read from."""
    data = [*yaml_files(settings.data_dir), *yaml_files(shipped("data"))]
    return yaml_files(settings.personas_dir) + [path for path in data if path.stem.lower() in _IN_DATA_DIR]


@contextmanager
def noting(problems: list[str]) -> Iterator[None]:
    """Add a ConfigError's lines to the list and go on, so that one run finds every problem."""
    try:
        yield
    except ConfigError as error:
        problems.extend(str(error).splitlines())


def _read_principles(data_dir: Path) -> tuple[tuple[str, ...], str]:
    """With the wording of help. What the operator's file leaves out comes from the shipped one."""
    ours = read_yaml(shipped("data") / "principles.yaml", PrinciplesForm)
    theirs = read_yaml(path, PrinciplesForm) if (path := find_yaml(data_dir, "principles")) else ours
    principles = ours.principles if theirs.principles is None else theirs.principles
    return principles or (), " ".join((theirs.distress_help or ours.distress_help or "").split())


def _read_personas(folder: Path, last: Mapping[Path, Persona], problems: list[str]) -> Mapping[Path, Persona]:
    paths = yaml_files(folder)
    if not paths:
        problems.append(f"There is no persona in {folder}. Put a .yaml file there, or correct PERSONAS_DIR.")
    files = {path: last[path] for path in paths if path in last}
    for path in paths:
        with noting(problems):
            files[path] = read_persona(path)
    while clash := _first_clash(files):
        first, second, claim = clash
        problems.append(f"{first} and {second} both claim the {claim}. Change one of them.")
        newcomer = first if files[second] == last.get(second) else second
        del files[newcomer]
        if newcomer in last:
            files[newcomer] = last[newcomer]
    return dict(sorted(files.items())) or last


def _first_clash(files: Mapping[Path, Persona]) -> tuple[Path, Path, str] | None:
    claims: dict[tuple[str, str], Path] = {}
    for path, persona in files.items():
        for kind, name in (*(("name", name) for name in persona.names), ("id", persona.id)):
            if (rival := claims.setdefault((kind, fold(name)), path)) != path:
                return rival, path, f"{kind} {name!r}"
    return None

"""Putting what a card held among the operator's files: whole or not at all, and over nothing unasked."""

import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.errors import ConfigError
from bot.files import FileModel, find_yaml, read_text, read_yaml, yaml_files
from bot.files.syntax import MAX_VALUES
from bot.files.text import MAX_BYTES
from bot.personas.cards.card import CardError
from bot.personas.cards.yaml_text import as_yaml, with_entries
from bot.personas.library import read_persona
from bot.personas.lorebook import LoreEntry, SharedLorebook
from bot.personas.names import fold
from bot.personas.schema import Persona

MAX_STEM = 40  # characters, of up to four bytes each

_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def file_persona(persona: Persona, picture: bytes | None, folder: Path, *, replace: bool = False) -> Path:
    """A persona that is replaced keeps its file and its id, and so its memories."""
    others = personas_in(folder)
    path = next((path for path, other in others.items() if fold(other.name) == fold(persona.name)), None)
    old = others.pop(path) if path else None
    if path and not replace:
        raise CardError(f"{persona.name} is already in {path}, so add --replace to overwrite it.")
    _refuse_clashes(persona, others)
    in_use = [*(file.stem for file in folder.glob("*")), *(other.id for other in others.values())]
    path = path or folder / f"{_free(file_stem(persona.name), in_use)}.yaml"
    if old:
        persona = persona.model_copy(update={"id": "" if old.id == path.stem else old.id})
    files = {}
    if picture:
        face = path.with_suffix(".png")
        is_its_own = old and old.avatar == str(face) and all(other.avatar != old.avatar for other in others.values())
        if face.exists() and not is_its_own:
            face = face.with_stem(_free(face.stem, in_use))
        files[face] = picture
        persona = persona.model_copy(update={"avatar": persona.avatar or face.name})
    _refuse_if_long(persona, persona.name)
    text = as_yaml(persona.model_dump(mode="json", exclude_defaults=True))
    _check(text, persona, persona.name)
    _write(files | {path: text.encode()})
    return path


def add_to_persona(entries: Sequence[LoreEntry], path: Path) -> Path:
    return _add(entries, path, read_yaml(path, Persona))


def add_to_shared_lorebook(entries: Sequence[LoreEntry], data_dir: Path) -> Path:
    if path := find_yaml(data_dir, "lorebook"):
        return _add(entries, path, read_yaml(path, SharedLorebook))
    return _add(entries, data_dir / "lorebook.yaml", SharedLorebook())


def personas_in(folder: Path) -> dict[Path, Persona]:
    """Those that load, since one broken file should not stop work on another."""
    personas = {}
    for path in yaml_files(folder):
        with suppress(ConfigError):
            personas[path] = read_persona(path)
    return personas


def _add(entries: Sequence[LoreEntry], path: Path, old: Persona | SharedLorebook) -> Path:
    known = set(old.lorebook)
    if new := [entry for entry in entries if entry not in known]:
        expected, subject = old.model_copy(update={"lorebook": (*old.lorebook, *new)}), f"The lorebook for {path}"
        _refuse_if_long(expected, subject)
        text = with_entries(read_text(path) if path.exists() else "", new)
        _check(text, expected, subject)
        _write({path: text.encode()})
    return path


def _refuse_clashes(persona: Persona, others: Mapping[Path, Persona]) -> None:
    for path, other in others.items():
        claims = [f"name {name!r}" for name in persona.names if fold(name) in map(fold, other.names)]
        if fold(persona.id) == fold(other.id):
            claims.append(f"id {persona.id!r}")
        if claims:
            raise CardError(f"{persona.name} cannot be imported: {path} has the {claims[0]}, so change that first.")


def file_stem(name: str) -> str:
    stem = "-".join(re.findall(r"[^\W_]+", name.lower()))[:MAX_STEM].strip("-") or "persona"
    return f"{stem}-persona" if _RESERVED_ON_WINDOWS.fullmatch(stem) else stem


def _free(stem: str, in_use: Iterable[str]) -> str:
    taken = set(map(fold, in_use))
    candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(candidate for candidate in candidates if fold(candidate) not in taken)


def _check(text: str, expected: FileModel, subject: str) -> None:
    """A file that does not load would stop the bot's next start."""
    with TemporaryDirectory() as scratch, suppress(ConfigError):
        (draft := Path(scratch, "draft.yaml")).write_bytes(text.encode())
        if read_yaml(draft, type(expected)) == expected:
            return
    raise _would_not_load(subject)


def _refuse_if_long(expected: FileModel, subject: str) -> None:
    """Writing YAML is slow, so what cannot fit is not written first."""
    if len(expected.model_dump_json(exclude_defaults=True)) > 1.5 * MAX_BYTES:
        raise _would_not_load(subject)


def _would_not_load(subject: str) -> CardError:
    return CardError(
        f"{subject} was not written, as it would not load: "
        f"a file holds 1 MB and {MAX_VALUES:,} keys and values at most, and `lorebook` must be a plain list."
    )


def _write(files: Mapping[Path, bytes]) -> None:
    """By renaming, since a running bot may read at any moment."""
    drafts = {path.resolve(): content for path, content in files.items()}  # through a link, not over it
    try:
        for path, content in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            _draft(path).write_bytes(content)
            if path.exists():
                shutil.copymode(path, _draft(path))
        for path in drafts:
            _draft(path).replace(path)
    except OSError as error:
        for draft in map(_draft, drafts):
            with suppress(OSError):
                draft.unlink()
        raise CardError(f"{path} cannot be written ({error.strerror}).") from None


def _draft(path: Path) -> Path:
    return path.with_name(f".{path.name}.part")

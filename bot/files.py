"""Finding and reading the YAML files that people write."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from bot.errors import ConfigError

T = TypeVar("T")


class Form(BaseModel):
    """A part of a YAML file. An unknown key is an error, so that a typo never passes for a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, use_attribute_docstrings=True)


def shipped(name: str) -> Path:
    """A file or folder that comes with Hearthside: inside the package if installed, else in the checkout."""
    package = Path(__file__).resolve().parent
    bundled = package / "_defaults"
    return (bundled if bundled.is_dir() else package.parent) / name


def find_yaml(folder: Path, stem: str) -> Path | None:
    """The folder's file of this name, whichever its ending."""
    found = [path for path in yaml_files(folder) if path.stem.lower() == stem]
    if len(found) > 1:
        raise ConfigError(f"{found[0]} and {found[1]} are both there, but only one can apply. Remove the other.")
    return found[0] if found else None


def yaml_files(folder: Path) -> list[Path]:
    """In order, without hidden files and editors' lock files."""
    return sorted(path for path in folder.glob("[!.~]*") if path.suffix.lower() in (".yaml", ".yml"))


def read_yaml(path: Path, shape: type[T]) -> T:
    try:
        return TypeAdapter(shape).validate_python(YAML().load(path.read_bytes()) or {})
    except OSError as error:
        raise ConfigError(f"{path}: cannot be read ({error.strerror}).") from None
    except YAMLError as error:
        raise ConfigError(f"{path}: not valid YAML. Correct it and start again.\n{error}") from None
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors())
        raise ConfigError(f"{path}: {'; '.join(problems)}. Correct it and start again.") from None

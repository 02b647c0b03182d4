"""Where the files are."""

from pathlib import Path

from bot.errors import ConfigError


def shipped(name: str) -> Path:
    """A file or folder that comes with Hearthside: inside the package if installed, else in the checkout."""
    package = Path(__file__).resolve().parents[1]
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

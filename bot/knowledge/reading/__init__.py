"""Turning files into sections of text. It all blocks, so call it in a thread."""

from pathlib import Path

from bot.knowledge.reading.bundles import read_folder, read_zip
from bot.knowledge.reading.formats import bytes_at, read_file, read_html, suffix_of
from bot.knowledge.reading.kinds import Manuscript, Read, Unreadable

__all__ = ["Manuscript", "Read", "Unreadable", "read", "read_html", "read_path"]


def read(name: str, data: bytes) -> Read:
    """One file, or the files of a zip. Raises Unreadable if that gives no text."""
    return read_zip(name, data) if suffix_of(name) == ".zip" else read_file(name, data)


def read_path(path: Path) -> Read:
    """A file, or all that is in a folder."""
    return read_folder(path) if path.is_dir() else read(path.name, bytes_at(path, path.name))

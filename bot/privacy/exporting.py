"""Making an export fit the limit on uploads."""

import io
import json
from collections.abc import Mapping
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from bot.venue import File

UPLOAD_BYTES = 8_000_000  # Discord takes 10 MiB


def as_files(export: Mapping[str, Any]) -> list[File]:
    """One JSON file if that fits, or else as many zipped ones as it takes, each with a share of every list."""
    if len(whole := _json(export)) <= UPLOAD_BYTES:
        return [File("your-data.json", whole)]
    files = [_zipped("your-data", whole)]
    while (largest := max(len(file.data) for file in files)) > UPLOAD_BYTES:
        count = len(files) * largest // UPLOAD_BYTES + 1
        files = [_zipped(f"your-data-{n + 1}", _json(_share(export, n, count))) for n in range(count)]
    return files


def _share(export: Mapping[str, Any], n: int, count: int) -> dict[str, Any]:
    return {
        key: value[len(value) * n // count : len(value) * (n + 1) // count] if isinstance(value, list) else value
        for key, value in export.items()
    }


def _json(data: Mapping[str, Any]) -> bytes:
    return json.dumps(data, ensure_ascii=False, indent=1).encode(errors="replace")


def _zipped(name: str, data: bytes) -> File:
    with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr(f"{name}.json", data)
    return File(f"{name}.zip", packed.getvalue())

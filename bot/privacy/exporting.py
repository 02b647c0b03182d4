"""Making an export fit the limit on uploads."""

import io
import json
from collections.abc import Mapping
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile
from zlib import crc32

from bot.venue import File

UPLOAD_BYTES = 8_000_000  # Discord takes 10 MiB


def as_files(export: Mapping[str, Any], at_least: int = 1) -> list[File]:
    """One JSON file if that fits, or else as many zipped ones as it takes, each with a share of every list."""
    if at_least == 1 and len(whole := _json(export)) <= UPLOAD_BYTES:
        return [File("your-data.json", whole)]
    files = _in_parts(export, at_least)
    while (largest := max(len(file.data) for file in files)) > UPLOAD_BYTES:
        files = _in_parts(export, len(files) * largest // UPLOAD_BYTES + 1)
    return files


def _in_parts(export: Mapping[str, Any], count: int) -> list[File]:
    """Each is asked for apart, so a row's part must not depend on the rows that come and go meanwhile."""
    lists = [key for key, value in export.items() if isinstance(value, list)]
    parts = [{**export, **{key: [] for key in lists}} for _ in range(count)]
    for key in lists:
        for row in export[key]:
            name = row.get("id") or [value for value in row.values() if isinstance(value, str)]  # counts change
            parts[crc32(ascii(name).encode()) % count][key].append(row)
    return [_zipped(f"your-data-{n}" if count > 1 else "your-data", _json(part)) for n, part in enumerate(parts, 1)]


def _json(data: Mapping[str, Any]) -> bytes:
    return json.dumps(data, ensure_ascii=False, indent=1).encode(errors="replace")


def _zipped(name: str, data: bytes) -> File:
    with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr(f"{name}.json", data)
    return File(f"{name}.zip", packed.getvalue())

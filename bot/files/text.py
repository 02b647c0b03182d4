"""Text and numbers as people save and type them."""

import re
from decimal import Decimal
from pathlib import Path

from bot.errors import ConfigError

MAX_BYTES = 1_000_000

# Each further code page is one more way to misread a short file in Windows-1252.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "big5"),
)


def read_text(path: Path, *, any_size: bool = False) -> str:
    """The file's text with plain line ends, in whichever encoding an editor chose."""
    try:
        with path.open("rb") as file:
            data = file.read(None if any_size else MAX_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"{path}: cannot be read ({error.strerror}).") from None
    if len(data) > MAX_BYTES and not any_size:
        raise ConfigError(f"{path}: is larger than 1 MB. Shorten it.")
    return text_of(data, path)


def text_of(data: bytes, path: Path) -> str:
    """As `read_text`, for a file that is already at hand."""
    try:
        return re.sub(r"\r\r?\n|\r", "\n", decode(data))
    except UnicodeError:
        raise ConfigError(f"{path}: is in an unknown encoding, or a mix of two. Save it again as UTF-8.") from None


def plain_number(text: str, *, is_fraction: bool = False) -> str:
    """`300,000` as `300000` and `0,7` as `0.7`; for a fraction, `70%` as `0.7`. Anything else as it is."""
    text = text.strip()
    if is_fraction and (percent := re.fullmatch(r"(\d+(?:[.,]\d+)?)\s*%", text)):
        return str(Decimal(percent[1].replace(",", ".")) / 100)
    if not is_fraction and re.fullmatch(r"[1-9]\d{0,2}([,_'\s]\d{3})+", text):
        return re.sub(r"\D", "", text)
    return text.replace(",", ".") if re.fullmatch(r"\d+,\d+", text) else text


def unquoted(text: str) -> str:
    """Without the curly quotes that a word processor made of straight ones."""
    match = re.fullmatch(r"[“„]([^“”]*)[”“]|‘([^‘]*)’", text)
    return match[1] or match[2] or "" if match else text


def decode(data: bytes) -> str:
    """May raise UnicodeError."""
    return data.decode(encoding_of(data))


def encoding_of(data: bytes) -> str:
    import chardet  # slow to import

    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"] or "utf-8"

"""Text and numbers as people save and type them."""

import codecs
import re
from decimal import Decimal
from pathlib import Path

from bot.errors import ConfigError

MAX_BYTES = 1_000_000


def read_text(path: Path) -> str:
    """The file's text with plain line ends, in whichever encoding an editor chose."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"{path}: cannot be read ({error.strerror}).") from None
    if len(data) > MAX_BYTES:
        raise ConfigError(f"{path}: is larger than 1 MB. Shorten it.")
    try:
        text = decode(data)
    except UnicodeError:
        raise ConfigError(f"{path}: is in an unknown encoding, or a mix of two. Save it again as UTF-8.") from None
    text = re.sub(r"\r\r?\n|\r", "\n", text).removesuffix("\x1a")  # DOS tools end a file with Ctrl-Z
    return re.sub(r"(?m)^[\ufeff\u200b]+", "", text)  # joined files have a mark in the middle, too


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
    try:
        text = data.decode(_unicode_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252")
        # Nearly any bytes pass for Windows-1252, but its words are mostly ASCII, and none of it is good UTF-8.
        if re.search(r"[^\0-\x7f\s…—–]{4}", text) or not data.decode("utf-8", "ignore").isascii():
            raise
    if "\0" in text:
        raise UnicodeError
    return text


def _unicode_encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = data[::2].count(0), data[1::2].count(0)  # in UTF-16, half of each ASCII character is zero
    if not even + odd:
        return "utf-8"
    if re.match(rb"[\t\r\n -~]{8}", data):
        raise UnicodeError  # UTF-8 to which PowerShell has appended UTF-16
    return "utf-16-be" if even > odd else "utf-16-le"

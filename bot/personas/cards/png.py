"""PNG files: the text in their chunks, and any picture made into one."""

import io
import struct
import warnings
import zlib
from collections.abc import Iterator, Mapping

from bot.files.pictures import load_picture, saved
from bot.personas.cards.card import MAX_JSON_BYTES, CardError

SIGNATURE = b"\x89PNG\r\n\x1a\n"
MAX_PIXELS = 40_000_000
MAX_SIDE = 2048  # of a picture that has to be converted anyway
MAX_CHUNKS = 100_000

_TEXT_KINDS = (b"tEXt", b"zTXt", b"iTXt")


def text_in(png: bytes, keyword: bytes) -> bytes | None:
    for kind, body in _chunks(png):
        name, _, text = body.partition(b"\0")
        if kind not in _TEXT_KINDS or name.lower() != keyword:
            continue
        if kind == b"iTXt":  # two flags, a language and a translated keyword come first
            content = text[2:].split(b"\0", 2)[-1]
            return _inflated(content) if text.startswith(b"\1") else content
        return _inflated(text[1:]) if kind == b"zTXt" else text
    return None


def with_texts(png: bytes, texts: Mapping[bytes, bytes]) -> bytes:
    """The same picture with these texts and no others. Saving it anew would be slow, and would lose an animation."""
    from PIL.PngImagePlugin import putchunk

    chunks = [(kind, body) for kind, body in _chunks(png) if kind not in (*_TEXT_KINDS, b"IEND")]
    chunks += [*((b"tEXt", keyword + b"\0" + text) for keyword, text in texts.items()), (b"IEND", b"")]
    file = io.BytesIO()
    for kind, body in chunks:
        putchunk(file, kind, body)
    return SIGNATURE + file.getvalue()


def as_png(picture: bytes) -> bytes | None:
    """With no text in it. None for what is damaged, too large or no picture."""
    if is_png := picture.startswith(SIGNATURE):
        picture = with_texts(picture, {})
    try:
        with warnings.catch_warnings(action="ignore"):
            loaded = load_picture(picture, max_side=MAX_SIDE, max_pixels=MAX_PIXELS)
    except ValueError:
        return None
    return picture if is_png else saved(loaded, "PNG")


def plain_picture() -> bytes:
    from PIL import Image

    return saved(Image.new("RGB", (400, 600), "#8a4b2d"), "PNG")


def _chunks(png: bytes) -> Iterator[tuple[bytes, bytes]]:
    """As far as they go. Pillow gives no text from a damaged or huge picture, which may still hold its card."""
    start = len(SIGNATURE)
    for _ in range(MAX_CHUNKS):
        if start + 8 > len(png):
            return
        length, kind = struct.unpack_from(">I4s", png, start)
        yield kind, png[start + 8 : start + 8 + length]
        start += 12 + length


def _inflated(data: bytes) -> bytes:
    try:
        text = zlib.decompressobj().decompress(data, MAX_JSON_BYTES + 1)
    except zlib.error:
        raise CardError("the card in the picture is damaged") from None
    if len(text) > MAX_JSON_BYTES:
        raise CardError(f"its card unpacks to more than {MAX_JSON_BYTES // 10**6} MB")
    return text

"""PNG files: the text in their chunks, and any picture made into one."""

import io
import struct
import warnings
import zlib
from collections.abc import Iterator, Mapping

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
    """The same picture with these texts and no others."""
    chunks = [(kind, body) for kind, body in _chunks(png) if kind not in (*_TEXT_KINDS, b"IEND")]
    chunks += [*((b"tEXt", keyword + b"\0" + text) for keyword, text in texts.items()), (b"IEND", b"")]
    return SIGNATURE + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body)) for kind, body in chunks
    )


def as_png(picture: bytes) -> bytes | None:
    """With no text in it. None for what is damaged, too large or no picture."""
    from PIL import Image

    if is_png := picture.startswith(SIGNATURE):
        picture = with_texts(picture, {})
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(picture), formats=("PNG", "JPEG", "WEBP", "GIF", "BMP", "AVIF", "TIFF")) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                return None
            image.load()
            if is_png:
                return picture
            image.thumbnail((MAX_SIDE, MAX_SIDE))
            image.convert("RGBA").save(converted := io.BytesIO(), "PNG")
            return converted.getvalue()
    except Exception:  # each of Pillow's decoders fails in its own way
        return None


def plain_picture() -> bytes:
    from PIL import Image

    Image.new("RGB", (400, 600), "#8a4b2d").save(picture := io.BytesIO(), "PNG")
    return picture.getvalue()


def _chunks(png: bytes) -> Iterator[tuple[bytes, bytes]]:
    """As far as they go, since a file that is cut short may still hold its card."""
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

"""A persona's picture, where that is a file or is held in its `avatar` itself."""

import base64
import io
from pathlib import Path

SIDE = 128  # all that Discord shows
MAX_BYTES, MAX_PIXELS = 20_000_000, 50_000_000

_INLINE = "data:image/png;base64,"


def read_picture(avatar: str) -> bytes:
    """For an avatar that is no web address. May raise OSError."""
    return base64.b64decode(avatar.removeprefix(_INLINE)) if avatar.startswith(_INLINE) else Path(avatar).read_bytes()


def inline(picture: bytes) -> str:
    """An avatar that needs no file. May raise ValueError."""
    return _INLINE + base64.b64encode(thumbnail(picture)).decode()


def thumbnail(picture: bytes) -> bytes:
    """A small square PNG, cut from near the top, where a portrait has its face. May raise ValueError."""
    from PIL import Image, ImageOps  # slow to import

    try:
        image = Image.open(io.BytesIO(picture), formats=("PNG", "JPEG", "WEBP", "GIF"))
        if len(picture) > MAX_BYTES or image.width * image.height > MAX_PIXELS:
            raise ValueError("That picture is larger than 20 MB or 50 megapixels.")
        square = ImageOps.fit(ImageOps.exif_transpose(image).convert("RGBA"), (SIDE, SIDE), centering=(0.5, 0.15))
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise ValueError("That is no PNG, JPEG, WebP or GIF picture that I can read.") from None
    square.save(small := io.BytesIO(), "PNG")
    return small.getvalue()

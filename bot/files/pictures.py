"""Opening a picture that may come from anybody."""

import io
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 50_000_000

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "AVIF", "TIFF", "ICO")  # some of the others start a program


def load_picture(data: bytes, *, max_side: int, max_pixels: int = MAX_PIXELS) -> "Image":
    """Upright, in RGBA, and shrunk to fit. Raise ValueError, with a sentence for whoever sent it."""
    from PIL import Image, ImageOps  # slow to import

    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as picture:
            if picture.width * picture.height > max_pixels:
                raise Image.DecompressionBombError
            picture.thumbnail((max_side, max_side))  # first, so that there is never a second copy at full size
            return ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError:
        raise ValueError(f"That picture is larger than {max_pixels // 10**6} megapixels.") from None
    except Exception as error:  # each of Pillow's decoders fails in its own way
        raise ValueError("That is no PNG, JPEG, WebP or GIF picture that I can read.") from error


def saved(picture: "Image", kind: str, **options: object) -> bytes:
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()

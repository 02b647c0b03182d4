"""Opening a picture that may come from anybody."""

import io
from itertools import product
from math import ceil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 50_000_000
LONGEST_SIDE = 65_535  # each row takes memory of its own, however short it is

# Some of the others start a program, and an icon is unpacked before its true size can be asked for.
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "AVIF", "TIFF")
_COPIES = {"WEBP": 4, "AVIF": 4, "TIFF": 4}  # of the whole picture that a decoder holds, so it is allowed fewer pixels
_TILE = 1024  # pixels a side


def load_picture(data: bytes, *, max_side: int, max_pixels: int = MAX_PIXELS) -> "Image":
    """Upright, in RGBA, and shrunk to fit. Raise ValueError, with a sentence for whoever sent it."""
    from PIL import ExifTags, Image, ImageOps  # slow to import

    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as picture:
            copies = 2 if picture.info.get("progressive") else _COPIES.get(picture.format or "", 1)
            if picture.width * picture.height > (max_pixels := min(max_pixels, MAX_PIXELS // copies)):
                raise Image.DecompressionBombError
            if max(picture.size) > LONGEST_SIDE:
                raise Image.DecompressionBombError
            picture.draft(None, (max_side, max_side))
            small = _reduced(picture, max(1, max(picture.size) // max_side))
            small.thumbnail((max_side, max_side))
            small.getexif()[ExifTags.Base.Orientation] = picture.getexif().get(ExifTags.Base.Orientation, 1)
            return ImageOps.exif_transpose(small)
    except Image.DecompressionBombError:
        most = f"{max_pixels // 10**6} megapixels, or {LONGEST_SIDE:,} pixels a side"
        raise ValueError(f"That picture is larger than {most}.") from None
    except Exception as error:  # each of Pillow's decoders fails in its own way
        raise ValueError("That is no PNG, JPEG, WebP or GIF picture that I can read.") from error


def _reduced(picture: "Image", factor: int) -> "Image":
    """A tile at a time, since Pillow would first copy all of a picture that has transparency or a palette."""
    from PIL import Image

    picture.load()  # which turns a TIFF upright
    width, height = picture.size
    small = Image.new("RGBA", (ceil(width / factor), ceil(height / factor)))
    side = ceil(_TILE / factor) * factor
    for top, left in product(range(0, height, side), range(0, width, side)):
        tile = picture.crop((left, top, min(left + side, width), min(top + side, height)))
        small.paste(tile.convert("RGBA").reduce(factor), (left // factor, top // factor))
    return small


def saved(picture: "Image", kind: str, **options: object) -> bytes:
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()

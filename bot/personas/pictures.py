"""A persona's picture, where that is a file or is held in its `avatar` itself."""

import base64
from pathlib import Path

from bot.files.pictures import load_picture, saved

SIDE = 128  # all that Discord shows
MAX_BYTES = 20_000_000

_INLINE = "data:image/png;base64,"


def read_picture(avatar: str) -> bytes:
    """For an avatar that is no web address. May raise OSError."""
    return base64.b64decode(avatar.removeprefix(_INLINE)) if avatar.startswith(_INLINE) else Path(avatar).read_bytes()


def inline(picture: bytes) -> str:
    """An avatar that needs no file. May raise ValueError."""
    return _INLINE + base64.b64encode(thumbnail(picture)).decode()


def thumbnail(picture: bytes) -> bytes:
    """A small square PNG, cut from near the top, where a portrait has its face. May raise ValueError."""
    from PIL import ImageOps  # slow to import

    if len(picture) > MAX_BYTES:
        raise ValueError("That picture is larger than 20 MB.")
    whole = load_picture(picture, max_side=16 * SIDE)  # so that even a banner's short side fills the square
    return saved(ImageOps.fit(whole, (SIDE, SIDE), centering=(0.5, 0.15)), "PNG")

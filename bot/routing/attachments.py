"""Reading what is attached to a message. Only a turn that will be answered is worth the download."""

import asyncio
from dataclasses import replace

import structlog

from bot.events import Attachment
from bot.files import decode
from bot.files.pictures import load_picture, saved
from bot.llm import Image
from bot.prompts import clip, render
from bot.scenes import Turn
from bot.venue import Venue, VenueError

log = structlog.get_logger()

MAX_FILES = 4
MAX_IMAGE_BYTES, MAX_TEXT_BYTES = 10_000_000, 100_000
MAX_SIDE = 1024
TEXT_TOKENS = 1500

_TEXT_TYPES = ("text/", "application/json", "application/xml", "application/yaml", "application/toml")


async def open_attachments(turn: Turn, venue: Venue) -> None:
    """Put texts into the turn's event, where the classifier sees them too, and pictures into `turn.images`."""
    quoted = turn.event.quote.attachments if turn.event.quote else ()
    if not (attachments := (*turn.event.attachments, *quoted)[:MAX_FILES]):
        return
    contents = await asyncio.gather(*(_open(attachment, venue) for attachment in attachments))
    turn.images = tuple(content for content in contents if isinstance(content, Image))
    notes = [
        render("attachment", name=attachment.name, text=content)
        for attachment, content in zip(attachments, contents, strict=True)
        if not isinstance(content, Image)
    ]
    turn.event = replace(turn.event, text="\n".join([turn.event.text, *notes]))


async def _open(attachment: Attachment, venue: Venue) -> Image | str | None:
    try:
        if attachment.media_type.startswith("image/") and attachment.size <= MAX_IMAGE_BYTES:
            return await asyncio.to_thread(_shrunk, await venue.read(attachment))
        if attachment.media_type.startswith(_TEXT_TYPES) and attachment.size <= MAX_TEXT_BYTES:
            return clip(decode(await venue.read(attachment)), TEXT_TOKENS)
    except (VenueError, OSError, ValueError) as error:
        log.warning("attachment.unread", cause=type(error).__name__)
    return None


def _shrunk(data: bytes) -> Image:
    """One format and a modest size: every provider takes that, and it drops the place where a photo was taken."""
    from PIL import Image as Pillow  # slow to import

    picture = load_picture(data, max_side=MAX_SIDE)
    on_white = Pillow.alpha_composite(Pillow.new("RGBA", picture.size, "white"), picture)
    return Image("image/jpeg", saved(on_white.convert("RGB"), "JPEG", quality=85))

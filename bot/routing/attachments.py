"""Reading what is attached to a message. Only a turn that will be answered is worth the download."""

import asyncio
from dataclasses import replace

import structlog

from bot.events import Attachment
from bot.files import decode
from bot.files.pictures import load_picture, saved
from bot.llm import Image
from bot.prompts import clip, render
from bot.text.echoes import Passage
from bot.turns import Turn
from bot.venue import Venue, VenueError

log = structlog.get_logger()

MAX_FILES = 4
MAX_IMAGE_BYTES, MAX_TEXT_BYTES = 10_000_000, 100_000
MAX_SIDE = 1024
TEXT_TOKENS = 1500

_TEXT_TYPES = ("text/", "application/json", "application/xml", "application/yaml", "application/toml")


async def with_attachments(turn: Turn, venue: Venue) -> Turn:
    """The turn with its pictures, and with the text of its files, which the classifier then sees too."""
    said = turn.said
    files = [(event, file) for event in (said, said.quote) if event for file in event.attachments][:MAX_FILES]
    if not (attachments := [file for _, file in files]):
        return turn
    contents = await asyncio.gather(*(_open(attachment, venue) for attachment in attachments))
    for (event, _), content in zip(files, contents, strict=True):
        if isinstance(content, str):
            turn.reading.retracted.still_holds(event.id, content)
            turn.reading.add(Passage.said_by(event.author.id, event.id, content, event.at))
    images = tuple(content for content in contents if isinstance(content, Image))
    notes = [
        render("attachment", name=attachment.name, text=content)
        for attachment, content in zip(attachments, contents, strict=True)
        if not isinstance(content, Image)
    ]
    return replace(turn, attached="\n".join(notes), images=images)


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

"""Reading what is attached to the latest messages. Only a turn that will be answered is worth the download."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import structlog

from bot.clock import MINUTE
from bot.events import Attachment, Event
from bot.files import decode
from bot.files.pictures import load_picture, saved
from bot.llm import Image
from bot.prompts import clip, render
from bot.scenes import Scenes
from bot.text.echoes import Passage
from bot.turns import Turn
from bot.venue import Venue, VenueError

log = structlog.get_logger()

MAX_FILES = 4
RECENT_EVENTS, RECENT_SECONDS = 6, 60 * MINUTE  # whose files are still open: about three exchanges
MAX_IMAGE_BYTES, MAX_TEXT_BYTES = 10_000_000, 100_000
MAX_SIDE = 1024
TEXT_TOKENS = 1500
SHOWN_AGAIN = "[a picture that was posted earlier is shown to you here; it is not new]"

_TEXT_TYPES = ("text/", "application/json", "application/xml", "application/yaml", "application/toml")
_DECODER = ThreadPoolExecutor(1, "attachments")  # one at a time, since the largest picture takes 200 MB


def in_reach(turn: Turn, scenes: Scenes) -> list[Event]:
    """The events whose files a turn may open, the most wanted first."""
    said = turn.said
    earlier = scenes.leading_up_to(turn, RECENT_EVENTS) if turn.answers_a_message else ()
    recent = (one for one in reversed(earlier) if said.at - one.at <= RECENT_SECONDS and not one.author.persona)
    return list(filter(None, (*turn.fragments, said.quote, *recent)))


async def with_attachments(turn: Turn, venue: Venue, scenes: Scenes) -> Turn:
    """The turn with its pictures, and with the text of its files, which the classifier then sees too.

    An earlier message's text files stay in `turn.opened`, from where they are shown with that message.
    """
    own = {event.id for event in (*turn.fragments, turn.said.quote) if event}
    files: dict[Attachment, Event] = {}
    for event in in_reach(turn, scenes):
        for file in event.attachments:
            is_transcribed = file.spoken_seconds is not None and event.text
            if len(files) < MAX_FILES and (_reader(file) or (event.id in own and not is_transcribed)):
                files.setdefault(file, event)
    if not files:
        return turn
    unread = [file for file in files if file not in turn.opened]
    turn.opened.update(zip(unread, await asyncio.gather(*(_open(file, venue) for file in unread)), strict=True))
    images, notes = [], []
    for file, event in files.items():
        turn.reading.add_events([event])
        if isinstance(content := turn.opened[file], str):
            turn.reading.retracted.still_holds(event.id, content)
            turn.reading.add(Passage.said_by(event.author.id, event.id, content, event.at))
        if isinstance(content, Image):
            images.append(content)
            notes += [SHOWN_AGAIN] if event.id not in own and SHOWN_AGAIN not in notes else []
        elif event.id in own:
            notes.append(render("attachment", name=file.name, text=content, is_voice=file.spoken_seconds is not None))
    return replace(turn, attached="\n".join(notes), images=tuple(images))


def _reader(file: Attachment) -> Callable[[bytes], Image | str] | None:
    if file.media_type.startswith("image/") and file.size <= MAX_IMAGE_BYTES:
        return _shrunk
    return _text if file.media_type.startswith(_TEXT_TYPES) and file.size <= MAX_TEXT_BYTES else None


async def _open(file: Attachment, venue: Venue) -> Image | str | None:
    if not (read := _reader(file)):
        return None
    try:
        return await asyncio.get_running_loop().run_in_executor(_DECODER, read, await venue.read(file))
    except (VenueError, OSError, ValueError) as error:
        log.warning("attachment.unread", cause=type(error).__name__)
        return None


def _text(data: bytes) -> str:
    return clip(decode(data), TEXT_TOKENS)


def _shrunk(data: bytes) -> Image:
    """One format and a modest size: every provider takes that, and it drops the place where a photo was taken."""
    from PIL import Image as Pillow  # slow to import

    picture = load_picture(data, max_side=MAX_SIDE)
    on_white = Pillow.alpha_composite(Pillow.new("RGBA", picture.size, "white"), picture)
    return Image("image/jpeg", saved(on_white.convert("RGB"), "JPEG", quality=85))

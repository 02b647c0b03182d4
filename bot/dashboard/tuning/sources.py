"""The chat to replay. Each source gives people's lines, as if said in the room that is being tuned."""

import asyncio
from dataclasses import replace
from pathlib import Path

from bot.api import Attachment, Author, Event, Hearth, RefusalError, Room
from bot.dashboard.denial import DeniedError
from bot.dashboard.visit import Visit
from bot.errors import ConfigError
from bot.files.chatlogs import parse_log
from bot.files.text import text_of

RECENT_LINES = 200
MAX_MEGABYTES, MAX_LINES, MAX_CHARACTERS = 5, 2000, 4000

_SAMPLE = Path(__file__).with_name("evening.txt").read_text(encoding="utf-8")


async def recent(visit: Visit) -> list[Event]:
    """The cast's own posts are left out, since the replay decides those anew. A reply to one still counts as such."""
    hearth, room = visit.hearth, visit.caller.room
    if not visit.caller.may_read_back:
        raise RefusalError.because("insight.needs_history", option="source")
    seen = await hearth.engine.scenes.sift(await hearth.venue.history(room, limit=RECENT_LINES))
    by_id = {event.id: event for event in seen}
    said = (event for event in seen if not event.author.persona)
    if not (lines := [replace(event, room=room, quote=by_id.get(event.reply_to or "")) for event in said]):
        raise DeniedError(422, "tuning.no_recent_chat", option="source")
    return lines


def sample(hearth: Hearth, room: Room) -> list[Event]:
    """Each row has the seconds since the last, the speaker and the words, in which {0} to {2} are personas."""
    names = [one.name for one in hearth.casts.at(room)] or ["friend"]
    lines, at = [], hearth.scheduler.clock.now()
    for number, row in enumerate(_SAMPLE.splitlines()):
        pause, speaker, text = row.split("|")
        at += int(pause)
        author = Author(id=f"sample {speaker}", name=speaker)
        lines.append(Event(id=f"sample {number}", room=room, author=author, at=at, text=text.format(*names * 3)))
    return lines


async def uploaded(file: Attachment, hearth: Hearth, room: Room) -> list[Event]:
    """An export has real accounts, so those who opted out or erased their data are left out of it too."""
    try:
        events = await asyncio.to_thread(_read, file, room)
    except ConfigError as error:
        raise DeniedError(422, "tuning.bad_log", option="log", why=str(error)) from None
    admission = hearth.engine.scenes.admission
    if not (lines := [one for one in events if admission.admits(one) and not admission.access.erased(one)]):
        raise DeniedError(422, "tuning.empty_log", option="log")
    return lines


def _read(file: Attachment, room: Room) -> list[Event]:
    if file.size > MAX_MEGABYTES * 1_000_000:
        raise DeniedError(413, "dashboard.too_large", option="log", megabytes=MAX_MEGABYTES)
    events = parse_log(text_of(file.data or b"", Path(file.name)), Path(file.name), room).events
    if len(events) > MAX_LINES:
        raise DeniedError(422, "tuning.long_log", option="log", lines=len(events), most=MAX_LINES)
    if long := next((number for number, one in enumerate(events, 1) if len(one.text) > MAX_CHARACTERS), None):
        raise DeniedError(422, "tuning.long_line", option="log", number=long, most=MAX_CHARACTERS)
    return [replace(event, room=room) for event in events]

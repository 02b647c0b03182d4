"""Having a persona remember a chat log."""

from dataclasses import replace
from hashlib import sha256

from bot.events import Event, Room
from bot.files.chatlogs import ChatLog
from bot.scenes import Admission
from bot.store import Records, Source, where
from bot.store.kinds import Line


async def remember_log(
    chat: ChatLog, persona: str, room: Room, records: Records, admission: Admission
) -> tuple[int, int]:
    """Return how many messages were new, and how many the admission turned away."""
    events = {_own_id(event, room, chat): event for event in chat.events if event.text.strip()}
    offered = [replace(event, id=event_id, room=room) for event_id, event in events.items()]
    admitted = await admission.sift(offered, in_scene=False)
    known = set(await records.events_behind(where.of_kind(Line) & where.equal(server=room.server, persona=persona)))
    lines = (_line(event, persona, chat.ids[events[event.id].id]) for event in admitted if event.id not in known)
    return len(await records.keep(*lines)), len(offered) - len(admitted)


def _own_id(event: Event, room: Room, chat: ChatLog) -> str:
    """Many logs count from 1, and forgetting one's first line must not take the others' with it."""
    unique = ascii((room.server, room.id, event.id, event.at, event.author.id))
    return event.id if chat.is_export else f"log:{sha256(unique.encode()).hexdigest()[:20]}"


def _line(event: Event, persona: str, id_in_the_log: str | int) -> Line:
    answered = [Source(event.reply_to, None)] if event.author.persona else []
    return Line(
        server=event.room.server,
        room=event.room.id,
        persona=persona,
        account=event.author.id,
        at=event.at,
        text=event.text,
        event=event.id,
        speaker=event.author.label,
        character=None,
        details={"id": id_in_the_log},
        sources=[Source(event.id, event.author.id), *answered],
        echoes=event.echoes,
    )

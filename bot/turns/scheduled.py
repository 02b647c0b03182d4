"""Coming back to somebody later, perhaps after a restart."""

from dataclasses import dataclass

from bot.audience import PRIVATE
from bot.events import Author, Event, Room
from bot.store import Record, Source


def bookmark(kind: str, event: Event, persona: str, text: str, **details: object) -> Record:
    """A record that holds enough of an event to answer it later."""
    room, author = event.room, event.author
    place = {"event": event.id, "parent": room.parent, "is_dm": room.is_dm}
    return Record(
        kind=kind,
        server=room.server,
        room=room.id,
        persona=persona,
        account=author.id,
        at=event.at,
        text=text,
        details={**place, "name": author.name, "character": author.character, **details},
        sources=[Source(None, author.id)],  # correcting a typo in the request must not cancel it
    )


@dataclass(frozen=True, slots=True)
class ScheduledTurn:
    bookmark: Record
    reason: str  # for /why
    guidance: str  # for the persona
    fallback: str  # posted plainly if the persona cannot speak, so that it is never lost

    def event(self, room: Room | None, now: float) -> Event:
        """`room` is None if the venue has lost sight of it, as of an archived thread. It is then taken for private."""
        mark, details = self.bookmark, self.bookmark.details
        return Event(
            id=details["event"],
            room=room
            or Room(
                id=mark.room, server=mark.server, parent=details["parent"], is_dm=details["is_dm"], audience=PRIVATE
            ),
            author=Author(id=mark.account, name=details["name"], character=details["character"]),
            at=now,
            text=mark.text,
            kind=mark.kind,
        )

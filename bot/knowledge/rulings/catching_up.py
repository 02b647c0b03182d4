"""What became of the messages that are kept as rulings, while nobody was listening."""

import structlog

from bot.api import FindsMessages, Hearth, VenueError, redact
from bot.knowledge.rulings.rulings import Ruling

log = structlog.get_logger()


async def catch_up(hearth: Hearth) -> None:
    """A deletion or an edit is passed on as if it had just been heard.

    A message that cannot be looked up stays, as does one in an archived thread.
    """
    venue, admission = hearth.venue, hearth.engine.scenes.admission
    if not isinstance(venue, FindsMessages):
        return
    for ruling in await hearth.records.of(Ruling):
        if not ruling.message or not venue.serves(ruling.server) or not (room := venue.room(ruling.room)):
            continue
        try:
            event = await venue.message(room, ruling.message)
        except VenueError as error:
            log.warning("rulings.unchecked", room=room.id, cause=str(error))
            continue
        if not event:
            await hearth.engine.deleted(room.id, [ruling.message])
        elif not event.author.is_bot and redact(admission.as_seen(event).text) != redact(ruling.text):
            await hearth.engine.edited(event)

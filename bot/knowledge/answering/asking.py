"""What a turn asks of the documents."""

from bot.api import Hearth, Turn, redact
from bot.knowledge.finding.finder import Query
from bot.text.address import without_address

EXCHANGE = 2  # lines
LOOKED_BACK = 12  # lines, for the asker's own among other people's
STALE_SECONDS = 3600


def query_of(turn: Turn, hearth: Hearth) -> Query:
    """Its message, or the classifier's search query for that, after the asker's last exchange and what it replies to.

    Other people's lines count only in a thread: in a busy channel they are about something else.
    """
    said, room = turn.said, turn.room
    names = [name for persona in hearth.casts.at(room) for name in persona.names]

    def plain(text: str) -> str:
        return without_address(redact(text), names)

    recent = [one for one in hearth.engine.scenes.before(turn, LOOKED_BACK) if one.id != said.reply_to]
    if not room.parent:
        own = {one.id for one in recent if one.author.id == said.author.id}
        recent = [one for one in recent if one.id in own or (one.author.persona and one.reply_to in own)]
        recent = [one for one in recent if said.at - one.at < STALE_SECONDS]
    earlier = (plain(one.text) for one in (*recent[-EXCHANGE:], said.quote) if one and one.text)
    text = (turn.route and turn.route.query) or plain(said.text)
    return Query(text, tuple(earlier), room.name if room.parent else "")

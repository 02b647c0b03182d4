"""What to call a member or a channel, from what the bot holds already. The venue is never asked."""

from bot.api import where
from bot.dashboard.visit import Visit
from bot.store.kinds import Line


def room_name(visit: Visit, room_id: str) -> str | None:
    """Only of one that the visitor can read."""
    caller = visit.member.caller_in(room_id)
    return f"#{caller.room.name}" if caller and caller.room.name else None


def member_name(visit: Visit, account: str) -> str | None:
    """If they have lately spoken here as themselves. A character's name would give away who plays it."""
    lately = (event.author for event in reversed(visit.hearth.engine.scenes[visit.caller.room.id].events))
    return next((one.name for one in (visit.caller.author, *lately) if one.id == account and not one.character), None)


async def remembered_name(visit: Visit, account: str) -> str | None:
    """Or else the name under which a persona of this server last heard from them."""
    if name := member_name(visit, account):
        return name
    as_themselves = where.detail("to", None) & where.detail("character", None)
    lines = await visit.hearth.records.of(
        Line, as_themselves, server=visit.caller.room.server, account=account, limit=1
    )
    return lines[0].speaker if lines else None

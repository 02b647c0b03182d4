"""Where the cast has spoken, and to what: the store's side of catching up after an absence."""

from collections.abc import Collection

from sqlalchemy import exists, func, select, union

from bot.store import tables, where
from bot.store.database import Database
from bot.store.kinds import Line, StoredTrace
from bot.store.rows import Place

_post, _record, _source = tables.posts.c, tables.records.c, tables.sources.c


async def latest_rooms(database: Database, since: float) -> dict[str, str]:
    """Each room where somebody was answered, with its server, the latest first."""
    # A decision goes when anybody whom it read erases their data, and with memory off there are no lines.
    kinds = _record.kind.in_([StoredTrace.kind, Line.kind])
    query = select(_record.room, _record.server).where(kinds, where.since(since))
    rows = await database.read(query.group_by(_record.room, _record.server).order_by(func.max(_record.at).desc()))
    return {row.room: row.server for row in rows}


async def places_spoken_in(database: Database) -> list[Place]:
    """And so not those that only an imported log names."""
    query = select(tables.places).where(exists().where(_post.room == tables.places.c.room))
    return [Place(**row._asdict()) for row in await database.read(query)]


async def latest_exchanges(database: Database, room: str, posts: int) -> set[str]:
    """The ids of a room's last posts and of the messages that they answered, but for those that are hidden."""
    latest = select(_post.id, _post.reply_to).filter_by(room=room).order_by(_post.id.desc()).limit(posts)
    if not (ids := {one for row in await database.read(latest) for one in row}):
        return ids
    # A post knows only the last of the messages that it answered.
    lines = select(_source.record).join(tables.records).where(where.among(_source.event, ids), _source.word.is_(None))
    lines = lines.where(where.is_a(Line), where.detail("to", None))
    parts = select(_source.event).where(_source.record.in_(lines.correlate(None)), _source.word.is_(None))
    ids |= {event for (event,) in await database.read(parts) if event}
    hidden = tables.hidden.c.event
    return ids - {event for (event,) in await database.read(select(hidden).where(where.among(hidden, ids)))}


async def answered_among(database: Database, event_ids: Collection[str]) -> set[str]:
    """Even if the answer has since been deleted, or was a reminder that came before it could be confirmed."""
    replied = select(_post.reply_to).where(where.among(_post.reply_to, event_ids))
    decided = select(_source.event).join(tables.records).where(where.among(_source.event, event_ids))
    query = union(replied, decided.where(_source.word.is_(None), where.is_a(StoredTrace)))
    return {event for (event,) in await database.read(query)}

"""Taking a persona's earlier answers out of its sight, once what they were drawn from has gone."""

from bot.api import Record, Records
from bot.store.posts import Posts


async def outdate_answers(records: Records, source: Record) -> None:
    """Their posts stand, but no later prompt holds them, from a room's window or from memory."""
    references = [source.reference]
    records.retracted.delete(references)
    await Posts(records.database).hide_drawn_from(references)
    await records.take_back(events=references)

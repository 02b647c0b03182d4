"""The one filter on what personas may see, for live events, refills, quotes and history alike."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import select

from bot.events import Event
from bot.scenes.access import Access
from bot.store import Choices, Database, tables

OUT_OF_CHARACTER = ("//", "((")


class Admission:
    def __init__(self, database: Database, choices: Choices, access: Access) -> None:
        self._database = database
        self._choices = choices
        self.access = access

    def admits(self, event: Event) -> bool:
        """Enough for a live event, which nobody can have hidden yet."""
        if event.author.persona:
            return True
        return self.access.hears(event.author) and not event.text.lstrip().startswith(OUT_OF_CHARACTER)

    async def sift(self, events: Sequence[Event]) -> list[Event]:
        """Those of one room's earlier events that may be seen, with our own posts put down to their personas."""
        if not events:
            return []
        query = select(tables.hidden.c.event).where(tables.hidden.c.event.in_([event.id for event in events]))
        hidden = {event_id for (event_id,) in await self._database.read(query)}
        began = self._choices.own(events[0].room.server, events[0].room.id).scene_began or 0
        visible = [event for event in events if event.id not in hidden and event.at >= began]
        return [event for event in await self.attribute(visible) if self.admits(event)]

    async def attribute(self, events: Sequence[Event]) -> list[Event]:
        """Mark which persona wrote each of our own posts, and in answer to what."""
        ids = [event.id for event in events if event.author.is_bot]
        rows = await self._database.read(select(tables.posts).where(tables.posts.c.id.in_(ids))) if ids else ()
        posts = {row.id: row for row in rows}
        return [
            replace(event, author=replace(event.author, persona=post.persona), reply_to=post.reply_to)
            if (post := posts.get(event.id))
            else event
            for event in events
        ]

    async def hide(self, server: str, event_ids: Collection[str]) -> None:
        """With the cast's answers to them, which may well repeat them."""
        answers = await self._database.read(select(tables.posts.c.id).where(tables.posts.c.reply_to.in_(event_ids)))
        for event_id in {*event_ids, *(answer.id for answer in answers)}:
            await self._database.upsert(tables.hidden, {"event": event_id, "server": server})

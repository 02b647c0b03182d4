"""What is kept of an answered turn: who wrote which post, the exchange, and the decision."""

from collections.abc import Collection, Iterator
from dataclasses import asdict, replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import insert, select

from bot.events import Event, Room
from bot.store import Choices, Record, Records, Source, drawn_from, tables
from bot.turns.trace import Trace
from bot.turns.turns import Turn

LINE, DECISION = "line", "decision"


class Reply(NamedTuple):
    persona: str
    account: str  # whom it answered
    reply_to: str
    posts: list[str]


class Journal:
    def __init__(self, records: Records, choices: Choices) -> None:
        self._records = records
        self._choices = choices

    async def note(self, turn: Turn) -> None:
        asked = {"server": turn.room.server, "room": turn.room.id, "account": turn.event.author.id}
        # An errand stands alone: it is no part of the answer that its message got at the time.
        asked["reply_to"] = turn.event.id if turn.answers_a_message else turn.replies[0].id
        posts = [{"id": one.id, "persona": one.author.id, **asked} for one in turn.replies]
        async with self._records.database.transaction() as connection:
            await connection.execute(insert(tables.posts), posts)
            for record in self._worth_keeping(turn):
                await self._records.keep_in(connection, record)

    def _worth_keeping(self, turn: Turn) -> list[Record]:
        if not turn.is_kept:
            return []
        decision, *lines = _records_of(turn)
        if self._choices.remembers(turn.room.server):
            return [decision, *lines]
        wordless = [one._replace(reason="not kept, as memory is off") for one in turn.trace.decisions]
        return [replace(decision, text="", details=asdict(replace(turn.trace, decisions=wordless, findings=())))]

    async def forget(self, event_ids: Collection[str]) -> None:
        await self._records.erase(drawn_from(events=event_ids))

    async def last_partner(self, event: Event) -> str | None:
        """The id of the persona that last answered this author on this server."""
        found = await self._records.find(kind=DECISION, server=event.room.server, account=event.author.id, limit=1)
        return found[0].persona if found else None

    async def reply_with(self, room: Room, post_id: str) -> Reply | None:
        """The whole of the reply that this post is a part of."""
        posts, read = tables.posts, self._records.database.read
        for post in await read(select(posts).filter_by(id=post_id, room=room.id)):
            parts = await read(select(posts.c.id).filter_by(reply_to=post.reply_to, persona=post.persona))
            return Reply(post.persona, post.account, post.reply_to, [part.id for part in parts])
        return None

    async def trace_of(self, room: Room, event_id: str | None) -> Trace | None:
        """The stored decision that this message or post belongs to; with no id, the room's latest."""
        about = [drawn_from(events=[event_id])] if event_id else []
        found = await self._records.find(*about, kind=DECISION, server=room.server, room=room.id, limit=1)
        return Trace.from_json(found[0].details) if found else None

    async def decisions(self, limit: int, server: str | None) -> list[Record]:
        there = [tables.records.c.server == server] if server else []
        return await self._records.find(*there, kind=DECISION, limit=limit)

    async def rooms_active_since(self, when: float) -> set[str]:
        return {record.room for record in await self._records.find(tables.records.c.at >= when, kind=DECISION)}


def _records_of(turn: Turn) -> Iterator[Record]:
    event = turn.event
    record = partial(Record, server=turn.room.server, room=turn.room.id, account=event.author.id)
    asked = [Source(fragment.id, event.author.id) for fragment in turn.fragments]
    yield record(
        kind=DECISION,
        persona=turn.replies[0].author.id,
        at=event.at,
        text="\n".join(post.text for post in turn.replies),
        details=asdict(turn.trace),
        # A model's reasons may repeat what any of them said.
        sources=[
            *asked,
            *(Source(post.id, None) for post in turn.replies),
            *(Source(None, one) for one in turn.witnesses),
        ],
    )
    if turn.is_rejected:
        return
    heard: set[str] = set()
    for persona, parts in groupby(turn.replies, key=lambda post: post.author.id):
        posts = list(parts)
        sources = [*asked, *(Source(post.id, None) for post in posts)]  # the exchange goes if either half does
        if persona not in heard and turn.answers_a_message:
            heard.add(persona)
            details = {"event": event.id, "speaker": event.author.label, "character": event.author.character}
            yield record(
                kind=LINE,
                persona=persona,
                at=event.at,
                text=turn.said.text,
                details=details,
                sources=sources,
            )
        yield record(
            kind=LINE,
            persona=persona,
            at=posts[0].at,
            text="\n".join(post.text for post in posts),
            details={
                "event": posts[0].id,
                "speaker": posts[0].author.name,
                "to": event.author.label,
                "character": event.author.character,
            },
            sources=sources,
        )

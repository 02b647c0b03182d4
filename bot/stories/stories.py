"""Which rooms have a story going. All are kept in memory too, since every message needs to know."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from bot.api import Erased, Records, Room, where
from bot.clock import DAY
from bot.stories.kinds import Beat, Note, Story, Witnessed

DAYS_KEPT = 30  # after its end, for an export or a change of mind


class Stories:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._by_room: dict[str, Story] = {}
        self._changing = asyncio.Lock()
        self.followers: list[Callable[[Story, Story], Awaitable[None]]] = []  # told of each change, before it holds

    async def load(self) -> None:
        self._by_room = {one.room: one for one in await self._records.of(Story, where.detail("ended_at", None))}

    @property
    def going(self) -> list[Story]:
        return list(self._by_room.values())

    def at(self, room_id: str) -> Story | None:
        return self._by_room.get(room_id)

    async def begin(self, room: Room, game_master: str, now: float) -> None:
        """Unless one is going there."""
        async with self._changing:
            if room.id not in self._by_room:
                story = Story(
                    server=room.server, room=room.id, at=now, key=secrets.token_hex(8), game_master=game_master
                )
                (self._by_room[room.id],) = await self._records.keep(story)

    async def change(self, room_id: str, **changes: Any) -> Story:
        """Raises KeyError if no story is going there."""
        async with self._changing:
            known = self._by_room[room_id]
            # As stored, since another process may have erased an account from it.
            stored = await self._records.of(Story, id=known.id)
            new = replace(stored[0] if stored else known, **changes)
            await self._announce(known, new)
            await self._records.rewrite(new)
            del self._by_room[room_id]
            if new.ended_at is None:
                self._by_room[new.room] = new
            return new

    async def start_afresh(self, room_id: str, now: float, *, wiped: str) -> None:
        """End a room's story, and begin another with the same game master and narrator."""
        async with self._changing:
            old = self._by_room[room_id]
            new = replace(old, id=0, at=now, key=secrets.token_hex(8), present=None, away=(), wiped=wiped)
            await self._announce(old, new)
            await self._records.rewrite(replace(old, ended_at=now))
            (self._by_room[room_id],) = await self._records.keep(new)

    async def go_back(self, room_id: str, key: str) -> None:
        """To an ended story, if it is still kept. What people have said since is added to it."""
        async with self._changing:
            new, records = self._by_room[room_id], self._records
            for old in await records.of(Story, where.detail("key", key), server=new.server, room=room_id):
                await self._announce(new, resumed := replace(old, ended_at=None))
                self._by_room[room_id] = resumed
                since = where.equal(server=new.server) & where.of_kind(Witnessed) & where.detail("story", new.key)
                await records.alter(since & (where.is_a(Beat) | ~where.equal(account="")), partial(replace, story=key))
                await records.rewrite(resumed)
                await self.erase(new)

    async def last_ended(self, room: Room) -> Story | None:
        ended = await self._records.of(Story, ~where.detail("ended_at", None), server=room.server, room=room.id)
        return max(ended, key=lambda one: one.ended_at or 0, default=None)

    async def resume(self, story: Story) -> None:
        """Unless one is going in its room."""
        async with self._changing:
            if story.room not in self._by_room:
                await self._announce(story, resumed := replace(story, ended_at=None))
                await self._records.rewrite(resumed)
                self._by_room[story.room] = resumed

    async def note_of(self, story: Story) -> Note | None:
        notes = await self._records.of(Note, where.detail("story", story.key), server=story.server, persona="", limit=1)
        return notes[0] if notes else None

    async def set_note(self, story: Story, text: str, account: str, now: float) -> None:
        """An empty text clears it. The new one is kept first, so that no reply goes without."""
        old = where.equal(server=story.server) & where.of_kind(Note) & where.detail("story", story.key)
        if text:
            note = Note(server=story.server, room=story.room, account=account, at=now, text=text, story=story.key)
            (note,) = await self._records.keep(note)
            old &= ~where.newer_than(note.id - 1)
        await self._records.erase(old)

    async def erase(self, story: Story) -> None:
        """One that is not going, with every record that names it."""
        its = where.detail("story", story.key) | (where.is_a(Story) & where.detail("key", story.key))
        await self._records.erase(where.equal(server=story.server) & its)

    async def expire(self, now: float) -> None:
        for story in (stories := await self._records.of(Story)):
            if story.ended_at is not None and story.ended_at <= now - DAYS_KEPT * DAY:
                await self.erase(story)
        # A story goes with its last room, and may leave beats in one that it had moved from.
        is_orphan = where.of_kind(Witnessed) & where.detail_outside("story", [one.key for one in stories])
        if orphans := await self._records.find(is_orphan, ~where.since(now - DAY)):
            await self._records.erase(where.one_of("id", [one.id for one in orphans]))

    async def follow(self, erased: Erased) -> None:
        """After an account, a room or a server was erased."""
        async with self._changing:
            if account := erased.account:
                await self._leave_out(account)
            before = self.going
            await self.load()
        for story in before if erased.room else ():
            if story.room not in self._by_room and not await self._records.of(Story, id=story.id):
                await self.erase(story)  # if it had moved, some of it is in other rooms

    async def _announce(self, old: Story, new: Story) -> None:
        for follow in self.followers:
            await follow(old, new)

    async def _leave_out(self, account: str) -> None:
        def but_them(accounts: Sequence[str]) -> list[str]:
            return [one for one in accounts if one != account]

        def without_them(one: Story | Witnessed) -> Story | Witnessed:
            if isinstance(one, Witnessed):
                return replace(one, missed_by=but_them(one.missed_by))
            return replace(
                one, game_master="" if one.game_master == account else one.game_master, away=but_them(one.away)
            )

        is_named = where.of_kind(Story) & (where.detail("game_master", account) | where.detail_holds("away", account))
        was_away = where.of_kind(Witnessed) & where.detail_holds("missed_by", account)
        if ids := [one.id for one in await self._records.find(is_named | was_away)]:  # sought without the lock
            await self._records.alter(where.one_of("id", ids), without_them)
            await self._records.database.scrub()

"""Whom each member plays in a room, and since when. All are kept in memory too, since every message needs to know."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot.api import Erased, Event, Kind, Records, Room, where

CHANGES_KEPT = 20  # of one member in one room, so that a refill can name their earlier lines


@dataclass(frozen=True, kw_only=True)
class Character(Kind):
    """It holds from its time until the member's next in that room. Its text is the sheet."""

    kind: str = "player character"
    persona: str = ""
    name: str  # empty where they stopped playing
    member: str  # as they were called
    channel: str  # its room, or that thread's channel

    @property
    def words(self) -> str:
        return f"{self.name}\n{self.text}"


class Characters:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._by_room: dict[str, dict[str, list[Character]]] = {}  # then by account, newest first
        self._changing = asyncio.Lock()

    async def load(self) -> None:
        async with self._changing:
            found, self._by_room = await self._records.of(Character), {}
            for one in found:
                self._by_room.setdefault(one.room, {}).setdefault(one.account, []).append(one)

    def forget(self, erased: Erased) -> None:
        """The store has erased them already."""
        if not (erased.account or erased.room or erased.server):
            return
        for room_id, players in list(self._by_room.items()):
            for account, (one, *_) in list(players.items()):
                if account == erased.account or one.server == erased.server or erased.room in (room_id, one.channel):
                    del players[account]
            if not players:
                del self._by_room[room_id]

    def name_on(self, event: Event) -> str | None:
        found = self.of(event.author.id, event.room, event.at) if self._by_room else None
        return found.name if found else None

    def of(self, account: str, room: Room, at: float = float("inf")) -> Character | None:
        """A thread's own comes before its channel's. Stopping in a thread holds until they choose anew in either."""
        own, outer = self._latest(account, room.id, at), self._latest(account, room.parent, at)
        found = own if own and (own.name or not outer or outer.id < own.id) else outer
        return found if found and found.name else None

    def at(self, room: Room) -> list[Character]:
        accounts = self._by_room.get(room.id, {}) | self._by_room.get(room.parent or "", {})
        return [found for account in accounts if (found := self.of(account, room))]

    def met_from(self, room: Room) -> Iterator[Character]:
        """Those whom a character of this room would play beside: here, and in its threads."""
        yield from self.at(room)
        latest = (changes[0] for players in self._by_room.values() for changes in players.values())
        yield from (one for one in latest if one.name and one.channel == room.id != one.room)

    async def set(self, room: Room, account: str, member: str, name: str, sheet: str, now: float) -> Character:
        """An empty name ends their playing. Of an earlier character only the name stays."""
        new = Character(
            server=room.server,
            room=room.id,
            channel=room.parent or room.id,
            account=account,
            at=now,
            name=name,
            member=member,
            text=sheet,
        )
        async with self._changing:
            (new,) = await self._records.keep(new)
            old = self._by_room.get(room.id, {}).get(account, [])
            kept = [replace(one, text="") for one in old[: CHANGES_KEPT - 1]]
            self._by_room.setdefault(room.id, {})[account] = [new, *kept]
            if old:
                await self._records.rewrite(kept[0])
                await self._records.erase(where.one_of("id", [one.id for one in old[len(kept) :]]))
                await self._records.database.scrub()
            return new

    async def carry(self, source: Room, target: Room, now: float) -> None:
        """For a story that moves. Whoever plays somebody else there takes up their character from the story."""
        for one in self.at(source):
            there = self.of(one.account, target)
            if not there or there.words != one.words:
                await self.set(target, one.account, one.member, one.name, one.text, now)

    def _latest(self, account: str, room_id: str | None, at: float) -> Character | None:
        players = self._by_room.get(room_id or "")
        return next((one for one in players.get(account, ()) if one.at <= at), None) if players else None

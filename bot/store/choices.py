"""What each server's moderators chose. All of it is kept in memory too, since every message needs it."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any, Literal, Self

import structlog
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from sqlalchemy import select

from bot.events import Room
from bot.store import tables
from bot.store.database import Database

log = structlog.get_logger()

Mode = Literal["off", "mention", "normal", "always", "help"]
Pace = Literal["quiet", "lively"]

WHOLE_SERVER = ""
"""Stands in place of a room's id, for what holds on a whole server."""


class Chosen(BaseModel):
    """One room's or server's choices. None, or no entry, leaves it to the place around it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    mode: Mode | None = None
    profile: str | None = None
    muted_until: float | None = None
    member_traits: bool | None = None
    memory: bool | None = None
    deferral_room: str | None = None
    timezone: str | None = None
    host: str | None = None  # the id of the persona that answers a call which names nobody
    pacing: Pace | None = None
    member_scenes: bool | None = None  # whether somebody who is no moderator may begin one
    daily_tokens: int | None = Field(None, ge=0)  # it holds only where it is below the operator's
    bots: dict[str, bool] = {}  # by account, whether the cast sees another bot's lines
    # By persona id:
    enabled: dict[str, bool] = {}
    profiles: dict[str, str] = {}
    nicknames: dict[str, str] = {}
    # Never inherited:
    scene_began: float | None = None
    scene_began_before: float | None = None  # what an undo sets it back to; 0 is the beginning of time
    moderator_wiped: bool | None = None  # an undo would bring back what a moderator wiped

    def under(self, nearer: Self) -> Self:
        changes = {
            name: getattr(self, name) | value if isinstance(value, dict) else value
            for name, value in nearer
            if value is not None
        }
        return self.model_copy(update=changes)


_NOTHING = Chosen()


class Choices:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._chosen: dict[tuple[str, str], Chosen] = {}
        self._changing = asyncio.Lock()
        self.version = 0  # counts changes, so that what is worked out from them can be cached

    async def load(self) -> None:
        async with self._changing:
            rows = await self._database.read(select(tables.choices))
            self._chosen = {(row.server, row.room): _stored(row.chosen) for row in rows}
            self.version += 1

    @property
    def servers(self) -> set[str]:
        return {server for server, _ in self._chosen}

    def remembers(self, server: str) -> bool:
        return self.own(server).memory is not False

    def own(self, server: str, room_id: str = WHOLE_SERVER) -> Chosen:
        return self._chosen.get((server, room_id), _NOTHING)

    def at(self, room: Room) -> Chosen:
        """What holds in a room: its own choices, over its parent's, over the server's."""
        chosen = self.own(room.server)
        for place in (room.parent, room.id):
            if place and (nearer := self._chosen.get((room.server, place))):
                chosen = chosen.under(nearer)
        return chosen

    def supposing(self, server: str, by_room: Mapping[str, Chosen]) -> "Choices":
        """A copy to read from, in which these places have chosen otherwise."""
        copy = Choices(self._database)
        copy._chosen = self._chosen | {(server, room_id): chosen for room_id, chosen in by_room.items()}
        return copy

    async def change(self, server: str, room_id: str, changes: Callable[[Chosen], dict[str, object]]) -> None:
        """Set the fields that `changes` returns, given the place's own choices. A bad one is a ValueError."""
        async with self._changing:
            old = self.own(server, room_id)
            new = Chosen.model_validate(dict(old) | changes(old))
            row = {"server": server, "room": room_id, "chosen": new.model_dump(exclude_defaults=True)}
            await self._database.upsert(tables.choices, row)
            self._chosen[server, room_id] = new
            self.version += 1


def _stored(chosen: dict[str, Any]) -> Chosen:
    """Earlier releases kept a choice unchecked, and a bad one must not keep the bot from starting."""
    try:
        return Chosen.model_validate(chosen)
    except ValidationError as error:
        bad = {problem["loc"][0] for problem in error.errors()}
        log.warning("choice.unreadable", fields=sorted(map(str, bad)))
        return Chosen.model_validate({name: value for name, value in chosen.items() if name not in bad})

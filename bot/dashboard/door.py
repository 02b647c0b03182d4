"""The way in: a link that works once is traded for a session. Both are only in memory, so a restart ends them."""

import secrets
from dataclasses import dataclass
from typing import NamedTuple

from cachetools import TTLCache

from bot.api import Caller, Catalogue, Clock, RefusalError, Result, command
from bot.clock import HOUR, MINUTE
from bot.dashboard.words import WORDS

LINK_MINUTES, SESSION_SECONDS = 10, 12 * HOUR
CAPACITY = 10_000


class Pass(NamedTuple):
    """It names a member and grants nothing: their rights are looked up at each request."""

    server: str
    account: str
    room: str  # where they asked for the link


class Door:
    def __init__(self, address: str, clock: Clock) -> None:
        self._address = address
        self._links = TTLCache[str, Pass](CAPACITY, LINK_MINUTES * MINUTE, clock.now)
        self._sessions = TTLCache[str, Pass](CAPACITY, SESSION_SECONDS, clock.now)

    def link_for(self, caller: Caller) -> str:
        """The code follows a `#`, so no proxy logs it and no link preview uses it up."""
        self._links[code := secrets.token_urlsafe()] = Pass(caller.room.server, caller.author.id, caller.room.id)
        return f"{self._address}/enter#{code}"

    def enter(self, code: str) -> str | None:
        """A new session's key, if the code is good."""
        if not (holder := self._links.pop(code, None)):
            return None
        self._sessions[key := secrets.token_urlsafe()] = holder
        return key

    def holder_of(self, key: str) -> Pass | None:
        return self._sessions.get(key)

    def leave(self, key: str) -> None:
        self._sessions.pop(key, None)


@dataclass(frozen=True, kw_only=True)
class Link(Result):
    code: str = "dashboard.link"
    catalogue: Catalogue = WORDS
    url: str
    minutes: int = LINK_MINUTES


@dataclass
class DoorCommands:
    door: Door | None

    @command("dashboard", needs="nothing")
    async def dashboard(self, caller: Caller) -> Link:
        """Get a private link to the web dashboard."""
        if not self.door:
            raise RefusalError.because("dashboard.off", WORDS)
        return Link(url=self.door.link_for(caller))

"""The way in: a link that works once is traded for a session. Both are only in memory, so a restart ends them."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from cachetools import TTLCache

from bot.api import Caller, Catalogue, Clock, Erased, RefusalError, Result, command
from bot.clock import HOUR, MINUTE
from bot.dashboard.words import WORDS

LINK_MINUTES, SESSION_SECONDS = 10, 12 * HOUR
CAPACITY, MOST_EACH = 10_000, 10


class Pass(NamedTuple):
    """It names a member and grants nothing: their rights are looked up at each request."""

    server: str
    account: str
    room: str  # where they asked for the link
    is_adult: bool  # that room is age-restricted. Discord tells a bot nobody's age, so only this shows it


class Door:
    def __init__(self, address: str, clock: Clock) -> None:
        self._address = address
        self._links = TTLCache[str, Pass](CAPACITY, LINK_MINUTES * MINUTE, clock.now)
        self._sessions = TTLCache[str, Pass](CAPACITY, SESSION_SECONDS, clock.now)
        self._acting: list[str] = []

    def link_for(self, caller: Caller) -> str:
        """The code follows a `#`, so no proxy logs it and no link preview uses it up."""
        holder = Pass(caller.room.server, caller.author.id, caller.room.id, caller.room.is_adult)
        return f"{self._address}/enter#{_issue(self._links, holder)}"

    def enter(self, code: str) -> str | None:
        """A new session's key, if the code is good."""
        holder = self._links.pop(code, None)
        return _issue(self._sessions, holder) if holder else None

    def holder_of(self, key: str) -> Pass | None:
        return self._sessions.get(key)

    def leave(self, key: str) -> None:
        self._sessions.pop(key, None)

    def shut_out(self, holder: Pass) -> None:
        """They have left the server, and coming back should not bring an old session to life."""
        self._end(lambda _, one: (one.server, one.account) == (holder.server, holder.account))

    def erase(self, erased: Erased) -> None:
        """The browser that asked for it stays signed in, to show that it was done."""
        if erased.account or erased.server:
            self._end(
                lambda key, one: (
                    one.server == erased.server or (one.account == erased.account and key not in self._acting)
                )
            )

    @contextmanager
    def acting(self, key: str) -> Iterator[None]:
        """While this session changes something."""
        self._acting.append(key)
        try:
            yield
        finally:
            self._acting.remove(key)

    def _end(self, is_over: Callable[[str, Pass], bool]) -> None:
        for passes in (self._links, self._sessions):
            for key in [key for key, holder in passes.items() if is_over(key, holder)]:
                passes.pop(key, None)


def _issue(passes: TTLCache[str, Pass], holder: Pass) -> str:
    """An account's oldest makes way for its newest, so that nobody can crowd out the others."""
    passes[key := secrets.token_urlsafe()] = holder
    for old in [key for key, one in passes.items() if one.account == holder.account][:-MOST_EACH]:
        passes.pop(old, None)
    return key


@dataclass(frozen=True, kw_only=True)
class Link(Result):
    code: str = "dashboard.link"
    catalogue: Catalogue = WORDS
    url: str
    minutes: int = LINK_MINUTES


@dataclass
class DoorCommands:
    door: Door | None
    why_not: str = "dashboard.off"

    @command("dashboard", needs="nothing")
    async def dashboard(self, caller: Caller) -> Link:
        """Get a private link to the web dashboard."""
        if not self.door:
            raise RefusalError.because(self.why_not, WORDS)
        return Link(url=self.door.link_for(caller))

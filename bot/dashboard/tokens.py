"""The tokens that programs sign in with. Each is read afresh from the store, so a revoked one stops at once."""

import asyncio
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Literal

from bot.agents import agent_of
from bot.api import Author, Caller, Clock, Kind, Member, Records, RefusalError, Room, redact, where
from bot.dashboard.denial import DeniedError
from bot.dashboard.words import WORDS
from bot.scenes import Access

MAX_TOKENS = 20  # on each server
PREFIX = "hearth_"
VIA = "via API"  # ends every name that a program goes by

Scope = Literal["events", "everything"]

_SECRET = re.compile(rf"{PREFIX}([0-9]{{1,9}})_[0-9a-f]{{64}}")


@dataclass(frozen=True, kw_only=True)
class Token(Kind):
    """Its account is its maker, and its text its name."""

    kind: str = "api token"
    goes_with_room = is_masked = False  # a digest would be taken for a secret

    digest: str
    key: str  # of its own account, since a record's id may be given out again
    maker: str  # their name at the time
    scope: Scope
    is_adult: bool = False  # as the session that made it


class Tokens:
    def __init__(self, records: Records, clock: Clock) -> None:
        self._records, self._clock = records, clock
        self._counting = asyncio.Lock()

    async def of(self, server: str) -> list[Token]:
        return await self._records.of(Token, server=server)

    async def make(self, caller: Caller, name: str, scope: Scope, *, is_adult: bool) -> tuple[Token, str]:
        """With its secret, which is kept nowhere."""
        server, random = caller.room.server, secrets.token_hex(32)
        token = Token(
            server=server,
            room="",
            persona="",
            account=caller.author.id,
            at=self._clock.now(),
            text=redact(name),
            digest=_digest(random),
            key=secrets.token_hex(6),
            maker=caller.author.name,
            scope=scope,
            is_adult=is_adult,
        )
        async with self._counting:
            others = await self.of(server)
            if len(others) >= MAX_TOKENS:
                raise RefusalError.because("tokens.too_many", WORDS, most=MAX_TOKENS)
            if any(one.text.casefold() == token.text.casefold() for one in others):
                raise RefusalError.because("tokens.name_taken", WORDS, option="name")
            (token,) = await self._records.keep(token)
        return token, f"{PREFIX}{token.id}_{random}"

    async def opened_by(self, secret: str) -> Token | None:
        if not (parts := _SECRET.fullmatch(secret)):
            return None
        found, digest = await self._records.picked(Token, where.equal(id=int(parts[1]))), _digest(secret[-64:])
        return next((one for one in found if secrets.compare_digest(one.digest, digest)), None)

    async def revoke(self, server: str, key: str) -> Token | None:
        if token := next((one for one in await self.of(server) if one.key == key), None):
            await self._records.erase(where.of_kind(Token) & where.equal(server=server) & where.detail("key", key))
        return token


@dataclass(frozen=True)
class Bearer:
    """A token as a member: itself by name, and its maker by rights."""

    token: Token
    maker: Member
    access: Access

    def rooms(self) -> Sequence[Room]:
        return [room for room in self.maker.rooms() if self.caller_in(room.id)]

    def caller_in(self, room_id: str) -> Caller | None:
        if not (caller := self.maker.caller_in(room_id)):
            return None
        maker = caller.author
        if not maker.is_manager:
            raise DeniedError(403, "tokens.maker_demoted")
        if why := self.access.refusal(maker, caller.room):
            raise DeniedError(403, "commands.not_served", why=why)
        author = Author(
            id=agent_of(maker.id, self.token.key),
            name=f"{self.token.text} {VIA}",
            is_manager=True,
            is_moderator=maker.is_moderator,
            roles=maker.roles | {maker.id},  # a room may let in, or keep out, its maker by name
        )
        return replace(caller, author=author)


def _digest(random: str) -> str:
    """Nobody can guess 256 bits, so a slow hash would add nothing."""
    return sha256(random.encode()).hexdigest()

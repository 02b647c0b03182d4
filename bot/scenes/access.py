"""Whom the bot serves: the operator's restrictions, and the members who have opted out."""

from hashlib import sha256

from bot.agents import answerable_for, is_agent
from bot.events import TERMINAL, Author, Event, Room
from bot.settings import Settings
from bot.store import Database, rows


class Access:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._opt_outs, self._erasures = rows.opt_outs(database), rows.erasures(database)
        self._erased_at: dict[str, float] = {}  # by the account's digest
        self.opted_out: set[str] = set()
        self.blocked = settings.blocked_members

    async def load(self) -> bool:
        """Return whether somebody has erased their data since it last knew."""
        self.opted_out = {row.account for row in await self._opt_outs.find()}
        known, self._erased_at = self._erased_at, {row.digest: row.at for row in await self._erasures.find()}
        return known != self._erased_at

    async def opt(self, account: str, *, out: bool) -> None:
        if out:
            await self._opt_outs.put(rows.OptOut(account))
            self.opted_out.add(account)
        else:
            await self._opt_outs.delete(account=account)
            self.opted_out.discard(account)

    async def note_erasure(self, account: str, now: float) -> None:
        """Nothing that they have written so far may be read back."""
        self._erased_at[_digest(account)] = now
        await self._erasures.put(rows.Erasure(_digest(account), now))

    def erased(self, event: Event) -> bool:
        """What an agent said goes with its member's data too."""
        accounts = {event.author.id, answerable_for(event.author.id)} if self._erased_at else ()
        return any(event.at <= self._erased_at.get(_digest(one), -1) for one in accounts)

    def hears(self, author: Author) -> bool:
        return not self.shuts_out(author) and (not author.is_bot or author.id in self._settings.allowed_bots)

    def shuts_out(self, author: Author) -> bool:
        return author.id in self.opted_out or answerable_for(author.id) in self._settings.blocked_members

    def refusal(self, author: Author, room: Room) -> str | None:
        """Why this person may not be answered here, if so. A DM has no server or roles, so either list closes DMs."""
        settings = self._settings
        if room.server == TERMINAL:
            return None
        if answerable_for(author.id) in settings.blocked_members:
            return "the operator has blocked this member"
        if room.is_dm and not settings.enable_dms:
            return "the operator has switched DMs off"
        if not settings.allows_server(room.server):
            return "the operator has restricted the bot to certain servers"
        is_exempt = author.is_manager or author.is_bot or is_agent(author.id)  # only a manager has agents
        if settings.allowed_roles and not is_exempt and author.roles.isdisjoint(settings.allowed_roles):
            return "the operator has restricted the bot to certain roles"
        return None


def _digest(account: str) -> str:
    return sha256(account.encode(errors="replace")).hexdigest()

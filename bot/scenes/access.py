"""Whom the bot serves: the operator's restrictions, and the members who have opted out."""

from sqlalchemy import delete, select

from bot.events import TERMINAL, Author, Room
from bot.settings import Settings
from bot.store import Database, tables


class Access:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database
        self.opted_out: set[str] = set()

    async def load(self) -> None:
        self.opted_out = {account for (account,) in await self._database.read(select(tables.opt_outs))}

    async def opt(self, account: str, *, out: bool) -> None:
        if out:
            await self._database.upsert(tables.opt_outs, {"account": account})
            self.opted_out.add(account)
        else:
            await self._database.write(delete(tables.opt_outs).filter_by(account=account))
            self.opted_out.discard(account)

    def hears(self, author: Author) -> bool:
        settings = self._settings
        if author.id in self.opted_out or author.id in settings.blocked_members:
            return False
        return not author.is_bot or author.id in settings.allowed_bots

    def refusal(self, author: Author, room: Room) -> str | None:
        """Why this person may not be answered here, if so. A DM has no server or roles, so either list closes DMs."""
        settings = self._settings
        if room.server == TERMINAL:
            return None
        if author.id in settings.blocked_members:
            return "the operator has blocked this member"
        if room.is_dm and not settings.enable_dms:
            return "the operator has switched DMs off"
        if not settings.allows_server(room.server):
            return "the operator has restricted the bot to certain servers"
        is_exempt = author.is_manager or author.is_bot
        if settings.allowed_roles and not is_exempt and author.roles.isdisjoint(settings.allowed_roles):
            return "the operator has restricted the bot to certain roles"
        return None

"""Handing data over and getting rid of it: for a person, for a room, for a server, and with age."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any

import structlog
from sqlalchemy import delete, select, union, update

from bot.clock import DAY, HOUR, MINUTE
from bot.mind import SelfStates
from bot.personas.server_personas import ServerPersonas
from bot.scenes import DECISION, Access, Scenes, Turns
from bot.scheduler import Scheduler
from bot.settings import Settings
from bot.store import Choices, Record, Records, drawn_from, tables
from bot.venue import Venue

log = structlog.get_logger()

DEPARTURE = "departure"
USAGE_DAYS = 400


@dataclass
class Privacy:
    settings: Settings
    venue: Venue
    records: Records
    choices: Choices
    server_personas: ServerPersonas
    access: Access
    scenes: Scenes
    turns: Turns
    states: SelfStates
    scheduler: Scheduler

    def __post_init__(self) -> None:
        self._database = self.records.database
        self.scheduler.on_timer(DEPARTURE, self._erase_server)

    async def start(self) -> None:
        await self._expire()
        if self.settings.shard_ids:
            await self._follow_opt_outs()

    async def export(self, account: str) -> dict[str, Any]:
        """All that is filed under this account. A room's summaries and a persona's thoughts are filed under none."""
        records = [asdict(record) for record in reversed(await self.records.find(account=account))]
        rows = {
            table.name: [row._asdict() for row in await self._database.read(select(table).where(column == account))]
            for table, column in (
                (tables.relationships, tables.relationships.c.account),
                (tables.posts, tables.posts.c.account),
                (tables.usage, tables.usage.c.member),
            )
        }
        for record in records:
            del record["sources"]
        return {"account": account, "opted_out": account in self.access.opted_out, "records": records, **rows}

    async def erase_person(self, account: str) -> None:
        """On every server. Their tokens stay counted, under nobody's name."""
        self.turns.disown(account)
        self.scenes.drop_author(account)
        await self._hide_exchanges(account)
        await self.records.erase(drawn_from(account=account))
        await self._database.write(delete(tables.relationships).filter_by(account=account))
        await self._database.write(update(tables.posts).filter_by(account=account).values(account=""))
        spent = await self._database.read(select(tables.usage).filter_by(member=account))
        await self._database.write(delete(tables.usage).filter_by(member=account))
        for row in spent:
            sums = [column.name for column in tables.usage.c if not column.primary_key]
            await self._database.upsert(tables.usage, row._asdict() | {"member": ""}, add=sums)
        await self._database.scrub()
        await self.states.reload()

    async def room_deleted(self, server: str, room_id: str) -> None:
        self.turns.cancel_all(room_id, "the channel was deleted")
        self.scenes[room_id].events.clear()
        threads = select(tables.places.c.room).filter_by(parent=room_id)
        record = tables.records.c
        is_there = (record.server == server) & ((record.room == room_id) | record.room.in_(threads))
        # A reminder can still come by DM, and a trait holds for the whole server.
        await self.records.erase(is_there & record.kind.in_(("line", "fact", "summary", "thought", "secret", DECISION)))

    async def left(self, server: str) -> None:
        """The bot was removed. The server's data goes after some days, unless it is invited back."""
        if not await self.records.find(kind=DEPARTURE, server=server):
            now = self.scheduler.clock.now()
            note = Record(kind=DEPARTURE, server=server, room="", persona="", account="", at=now, text="")
            log.info("server.left", server=server, erased_in_days=self.settings.keep_days_after_removal)
            await self.scheduler.set_timer(now + self.settings.keep_days_after_removal * DAY, note)

    async def joined(self, servers: Collection[str]) -> None:
        record = tables.records.c
        back = [one.id for one in await self.records.find(kind=DEPARTURE) if one.server in servers]
        await self.records.erase(record.id.in_(back))

    async def take_stock(self, servers: Collection[str]) -> None:
        """Catch up with the invitations and removals that happened while the bot was away."""
        await self.joined(servers)
        stored = union(select(tables.records.c.server), select(tables.choices.c.server), select(tables.posts.c.server))
        for (server,) in await self._database.read(stored):
            if server not in servers and not server.startswith("dm:") and self.venue.serves(server):
                await self.left(server)

    async def _hide_exchanges(self, account: str) -> None:
        """Or a refill would bring them back. A post knows only the last of the messages that it answered."""
        post, source, record = tables.posts.c, tables.sources.c, tables.records.c
        answered = select(post.server, post.reply_to).where(post.account == account)
        kept = select(record.server, source.event).where(
            source.record == record.id, source.account == account, source.event.is_not(None)
        )
        for server, event_id in await self._database.read(union(answered, kept)):
            await self.scenes.admission.hide(server, [event_id])

    async def _expire(self) -> None:
        now = self.scheduler.clock.now()
        self.scheduler.at(now + HOUR, self._expire)
        record = tables.records.c
        await self.records.erase(
            (record.kind == DECISION) & (record.at < now - self.settings.keep_decisions_days * DAY)
        )
        await self._database.write(delete(tables.usage).where(tables.usage.c.day < now // DAY - USAGE_DAYS))

    async def _follow_opt_outs(self) -> None:
        """Where other processes share the database, somebody may opt out through one of those."""
        self.scheduler.at(self.scheduler.clock.now() + MINUTE, self._follow_opt_outs)
        known = self.access.opted_out
        await self.access.load()
        for account in self.access.opted_out - known:
            await self.erase_person(account)

    async def _erase_server(self, departure: Record) -> None:
        server = departure.server
        await self.records.erase(tables.records.c.server == server)
        for table in tables.metadata.sorted_tables:
            if "server" in table.c:
                await self._database.write(delete(table).filter_by(server=server))
        await self.choices.load()
        await self.server_personas.load()
        await self.states.reload()
        await self._database.scrub()

"""Handing data over and getting rid of it: for a person, for a room and for a server."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import structlog

from bot.agents import answerable_for, is_agent
from bot.clock import DAY, MINUTE
from bot.llm.budget import Budget
from bot.mind import SelfStates
from bot.notifications import Notifier
from bot.personas.server_personas import ServerPersonas
from bot.privacy.retention import Retention
from bot.scenes import Access, Afterwork, Scenes
from bot.scheduler import Scheduler
from bot.settings import Settings
from bot.store import Choices, Records, holdings, where
from bot.store.kinds import AccountRemoval, Departure, RoomRemoval
from bot.store.record import KINDS
from bot.store.usage import Spending
from bot.turns import Turns
from bot.turns.notifications import Erased
from bot.venue import Venue

log = structlog.get_logger()

SECONDS_TO_STOP = 5  # for cancelled work to end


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
    afterwork: Afterwork
    states: SelfStates
    scheduler: Scheduler
    notifier: Notifier
    budget: Budget | None = None

    def __post_init__(self) -> None:
        self._database, self._posts = self.records.database, self.scenes.admission.posts
        self.scheduler.on_timer(Departure.kind, self._erase_server)
        self.scheduler.on_timer(AccountRemoval.kind, self._erase_person, is_repeatable=True)
        self.scheduler.on_timer(RoomRemoval.kind, self._erase_room, is_repeatable=True)

    async def start(self) -> None:
        if self.settings.shard_ids:
            self.scheduler.soon(self._follow_others())
        await self._database.scrub()  # the last run may have ended before it could
        await Retention(self.settings, self.records, self.scheduler).expire()

    async def export(self, account: str) -> dict[str, Any]:
        """All that is filed under this account. A room's summaries and a persona's thoughts are filed under none."""
        records = [record.columns() for record in reversed(await self.records.find(account=account))]
        rows = await holdings.rows_of_account(self._database, account)
        return {"account": account, "opted_out": account in self.access.opted_out, "records": records, **rows}

    async def erase_person(self, account: str, *, opts_out: bool = False) -> None:
        """On every server. Their tokens stay counted, under nobody's name. Once it has begun, it is seen through."""
        with self.records.retracted.erasing(account):
            self._stop_for(account)
            removal = await self.scheduler.promise(AccountRemoval(text=account))
            if opts_out:  # second, so that nobody is ever opted out with their data left behind
                await self.access.opt(account, out=True)
            await self.scheduler.carry_out(removal)

    async def opt_in(self, account: str) -> None:
        """What they wrote while they were opted out stays unread."""
        if account in self.access.opted_out:
            await self.access.note_erasure(account, self.scheduler.clock.now())
            await self.access.opt(account, out=False)

    async def room_deleted(self, server: str, room_id: str) -> None:
        """With its threads, and what was repeated of them elsewhere. Some kinds of record hold beyond their room."""
        self._stop_in(room_id)
        await self.scheduler.carry_out(await self.scheduler.promise(RoomRemoval(server=server, room=room_id)))

    async def left(self, server: str) -> None:
        """The bot was removed. The server's data goes after some days, unless it is invited back."""
        if not await self.records.of(Departure, server=server):
            now, days = self.scheduler.clock.now(), self.settings.keep_days_after_removal
            log.info("server.left", server=server, erased_in_days=days)
            departure = Departure(server=server, room="", persona="", account="", at=now, text="")
            await self.scheduler.set_timer(now + days * DAY, departure)

    async def joined(self, servers: Collection[str]) -> None:
        await self.records.erase(where.of_kind(Departure) & where.one_of("server", servers))

    async def take_stock(self, servers: Collection[str]) -> None:
        """Catch up with the invitations and removals that happened while the bot was away."""
        await self.joined(servers)
        for server in await holdings.known_servers(self._database):
            if server and server not in servers and not server.startswith("dm:") and self.venue.serves(server):
                await self.left(server)

    async def _follow_others(self) -> None:
        """Where other processes share the database, somebody may erase or opt out through one of those."""
        self.scheduler.at(self.scheduler.clock.now() + MINUTE, self._follow_others)
        known = self.access.opted_out
        if await self.access.load():
            for account in self.scenes.erased_authors():
                self._stop_for(account)
                self.notifier.publish(Erased(account=account))
            self.scheduler.soon(self.states.reload())
        for account in self.access.opted_out - known:
            await self.erase_person(account)

    def _stop_for(self, account: str) -> set[asyncio.Task[None]]:
        ending = self.turns.disown(account)
        self.scenes.drop_author(account)
        return ending

    def _stop_in(self, room_id: str) -> set[asyncio.Task[None]]:
        self.turns.cancel_all(room_id, "the channel was deleted")
        self.scenes[room_id].events.clear()
        return self.turns.withdraw_where(lambda event: room_id in (event.room.id, event.room.parent))

    async def _erase_person(self, removal: AccountRemoval) -> None:
        with self.records.retracted.erasing(account := removal.text):
            ending = self._stop_for(account)
            await self.access.note_erasure(account, self.scheduler.clock.now())
            await self._ended(ending)  # so that what they still write, such as the tokens that they spent, comes first
            self.scenes.take_out(await self._posts.hide_account(account))
            await self.records.take_back(account=account)
            await (self.budget or Spending(self._database)).disown(account)
            await holdings.erase_relationships(self._database, account)
        in_windows = {one for one in self.scenes.erased_authors() if is_agent(one) and answerable_for(one) == account}
        for agent in in_windows.union(await holdings.agents_of(self._database, account)):  # their ids name the member
            await self._erase_person(AccountRemoval(text=agent))
        await self.states.reload()
        self.notifier.publish(Erased(account=account))

    async def _erase_room(self, removal: RoomRemoval) -> None:
        await self._ended(self._stop_in(removal.room))
        here = where.in_room(removal.server, removal.room)
        goes = where.one_of("kind", [name for name, kind in KINDS.items() if kind.goes_with_room])
        events = await self.records.events_behind(here & goes)
        self.scenes.take_out(await self._posts.hide_drawn_from(events))
        await self.records.erase((here | where.drawn_from(events=events)) & goes)
        await holdings.erase_place(self._database, removal.room)
        self.notifier.publish(Erased(room=removal.room, events=events))

    async def _erase_server(self, departure: Departure) -> None:
        await self._ended(self.turns.withdraw_where(lambda event: event.room.server == departure.server))
        await holdings.erase_server(self._database, departure.server)
        await self.choices.load()
        await self.server_personas.load()
        await self.states.reload()
        self.notifier.publish(Erased(server=departure.server))

    async def _ended(self, tasks: Collection[asyncio.Task[None]]) -> None:
        if tasks:
            await asyncio.wait(tasks, timeout=SECONDS_TO_STOP)
        await self.afterwork.store_waiting()  # anybody's turn may hold what is to go

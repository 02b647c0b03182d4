"""Asking how something went, for members who have opted in."""

from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from bot.clock import DAY, HOUR
from bot.memory.zones import Zones
from bot.scheduler import Scheduler
from bot.store import Records, Source, where
from bot.store.kinds import CheckIn, CheckInChoice, Fact, Line
from bot.turns import Turn

HOUR_TO_ASK = 18  # by then most of a day's events are over
MAX_DAYS_AHEAD, MAX_WAITING = 366, 10
STALE_SECONDS, IN_TOUCH_SECONDS = 3 * DAY, 8 * HOUR
WEEK = 7 * DAY


@dataclass
class CheckIns:
    records: Records
    zones: Zones
    scheduler: Scheduler

    async def choice_of(self, account: str, server: str) -> CheckInChoice | None:
        return next(iter(await self.records.of(CheckInChoice, account=account, server=server, limit=1)), None)

    async def opt_in(self, choice: CheckInChoice) -> None:
        old = await self.choice_of(choice.account, choice.server)
        await self.records.derive(replace(choice, asked=old.asked if old else ()), replacing=[old.id] if old else [])

    async def opt_out(self, account: str, server: str) -> None:
        kinds = where.of_kind(CheckIn) | where.of_kind(CheckInChoice)
        await self.records.erase(kinds & where.equal(account=account, server=server))

    async def plan(self, fact: Fact, days_ahead: int, turn: Turn) -> None:
        """For the evening of an event that lies this many days after the fact was told."""
        account, server = fact.account, fact.server
        if fact.character or not 0 <= days_ahead <= MAX_DAYS_AHEAD or not await self.choice_of(account, server):
            return
        if len(await self.records.of(CheckIn, account=account, server=server)) >= MAX_WAITING:
            return
        told = (await self.zones.of(account, server)).at(fact.at)
        day = told + timedelta(max(days_ahead, 1))  # what is told of today may be tonight
        due = datetime.combine(day, time(HOUR_TO_ASK), told.tzinfo).timestamp()
        sources = [Source(fact.event, fact.account)]
        check_in = CheckIn.to(turn.said, fact.persona, fact.text, due=due, sources=sources, echoes=fact.echoes)
        if fact.room != check_in.room:
            check_in = replace(check_in, room=fact.room, parent=None)
        await self.scheduler.set_timer(due, replace(check_in, event=fact.event or "", at=fact.at))

    async def clear_to_ask(self, check_in: CheckIn, *, is_retry: bool = False) -> bool:
        """If so, it is counted as asked. One that falls in the member's quiet hours is put off until they end."""
        account, server, now = check_in.account, check_in.server, self.scheduler.clock.now()
        choice = await self.choice_of(account, server)
        still_so = await self.records.of(Fact, account=account, server=server, text=check_in.text)
        if not (choice and still_so and self.zones.choices.remembers(server)) or now - check_in.due > STALE_SECONDS:
            return False
        lately = where.since(now - IN_TOUCH_SECONDS) & where.detail("to", None)
        if await self.records.of(Line, lately, account=account, server=server, limit=1):
            return False  # they may have told already, or asked for it not to be brought up
        local = (await self.zones.of(account, server)).at(now)
        if (local.hour - choice.quiet_from) % 24 < (choice.quiet_until - choice.quiet_from) % 24:
            end = local.replace(minute=0, second=0) + timedelta(hours=(choice.quiet_until - local.hour) % 24)
            later = replace(check_in, sources=[Source(check_in.event, account)])
            await self.scheduler.set_timer(end.timestamp(), later)
            return False
        asked = [at for at in choice.asked if now - at < WEEK and not (is_retry and at >= check_in.due)]
        if len(asked) >= choice.per_week:
            return False
        # It fails if another check-in has been counted meanwhile, so two that are due together make one.
        return await self.records.derive(
            replace(choice, asked=[*asked, now]), parents=[choice.id], replacing=[choice.id]
        )

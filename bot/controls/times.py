"""Commands on time: zones, reminders and check-ins."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from bot.clock import Clock
from bot.controls.arguments import MAX_NUMBER
from bot.controls.commands import Caller, Option, command
from bot.controls.results import Done, RefusalError, Result
from bot.memory.check_ins import CheckIns
from bot.memory.zones import MAX_LENGTH, Zones, zone_named, zone_names
from bot.store import WHOLE_SERVER, where
from bot.store.kinds import CheckInChoice, Reminder, Zone

NO_ZONE = "none"


@dataclass(frozen=True, slots=True)
class WaitingReminder:
    number: int
    due: datetime
    repeat: str | None
    text: str


@dataclass(frozen=True, kw_only=True)
class ReminderList(Result):
    code: str = "time.reminders"
    reminders: tuple[WaitingReminder, ...]


@dataclass
class TimeCommands:
    zones: Zones
    check_ins: CheckIns
    clock: Clock
    hears_plans: bool = True  # the cautious policy draws no facts, and so nothing to ask about

    @command("timezone", needs="consent")
    async def timezone(
        self,
        caller: Caller,
        zone: Annotated[
            str | None, Option("A zone such as Europe/Paris, or none", suggest="zone_names", most=MAX_LENGTH)
        ] = None,
        whose: Annotated[Literal["mine", "server"], Option("Yours, or as a manager the server's")] = "mine",
    ) -> Done:
        """Show or set the time zone that personas go by."""
        account, server = caller.author.id, caller.room.server
        if whose == "server" and zone and not caller.is_manager:
            raise RefusalError.because("commands.needs_manager")
        if zone:
            name = None if zone.casefold() == NO_ZONE else str(await zone_named(zone))
            if whose == "server":
                await self.zones.choices.change(server, WHOLE_SERVER, lambda _: {"timezone": name})
            elif name:
                await self.zones.keep(Zone(**self._filed(caller), text=name))
            else:
                await self.zones.clear(account, server)
        local = await self.zones.of(account if whose == "mine" else "", server)
        return Done("time.zone", {"whose": local.whose, "zone": str(local.zone), "now": local.at(self.clock.now())})

    @command("reminders")
    async def reminders(
        self, caller: Caller, cancel: Annotated[int | None, Option("Its number", least=1, most=MAX_NUMBER)] = None
    ) -> Done | ReminderList:
        """List your reminders on this server, or cancel one."""
        records, account, server = self.zones.records, caller.author.id, caller.room.server
        if cancel:
            if not await records.erase(where.of_kind(Reminder) & where.equal(id=cancel, account=account)):
                raise RefusalError.because("time.no_such_reminder")
            return Done("time.cancelled")
        local = await self.zones.of(account, server)
        waiting = sorted(await records.of(Reminder, account=account, server=server), key=lambda one: one.due)
        shown = (WaitingReminder(one.id, local.at(one.due), one.repeat, " ".join(one.text.split())) for one in waiting)
        return ReminderList(reminders=tuple(shown))

    @command("checkins", needs="consent")
    async def checkins(
        self,
        caller: Caller,
        on: Annotated[bool | None, Option("Whether personas may ask how things went; leave it out to see")] = None,
        per_week: Annotated[int, Option("At most this many a week; 2 by default", least=1, most=7)] = 2,
        quiet_from: Annotated[int, Option("Ask nothing from this hour on; 21 by default", least=0, most=23)] = 21,
        quiet_until: Annotated[int, Option("Ask nothing until this hour; 9 by default", least=0, most=23)] = 9,
    ) -> Done:
        """Let personas ask you how something went, in the channel where you told them of it."""
        account, server = caller.author.id, caller.room.server
        if on is None:
            if not (choice := await self.check_ins.choice_of(account, server)):
                return Done("time.check_ins_off")
            chosen = {"per_week": choice.per_week, "quiet_from": choice.quiet_from, "quiet_until": choice.quiet_until}
            return Done("time.check_ins_are_on", chosen)
        if not on:
            await self.check_ins.opt_out(account, server)
            return Done("time.check_ins_off")
        if not self.hears_plans:
            raise RefusalError.because("time.model_too_small")
        if not self.zones.choices.remembers(server):
            raise RefusalError.because("memory.is_off")
        limits: dict[str, Any] = {"per_week": per_week, "quiet_from": quiet_from, "quiet_until": quiet_until}
        await self.check_ins.opt_in(CheckInChoice(**self._filed(caller), text="", **limits))
        return Done("time.check_ins_on", limits | {"whose": (await self.zones.of(account, server)).whose})

    async def zone_names(self, caller: Caller, values: Mapping[str, Any]) -> list[str]:
        return [*sorted(set((await zone_names()).values())), NO_ZONE]

    def _filed(self, caller: Caller) -> dict[str, Any]:
        room = caller.room
        return {
            "server": room.server,
            "room": room.id,
            "persona": "",
            "account": caller.author.id,
            "at": self.clock.now(),
        }

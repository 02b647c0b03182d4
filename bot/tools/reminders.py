"""Reminders, in the member's own time zone."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import Field

from bot.clock import DAY, MINUTE
from bot.memory.zones import Zones
from bot.scheduler import Scheduler
from bot.store import Choices, Records, where
from bot.store.kinds import Reminder, Zone
from bot.store.recurrence import Recurrence, next_time
from bot.tools.calendar import find_zone
from bot.tools.toolbox import Tool, ToolError, Use, tool

MAX_PENDING, MAX_DAYS = 20, 366


@dataclass
class ReminderTools:
    records: Records
    scheduler: Scheduler
    zones: Zones | None = None

    def __post_init__(self) -> None:
        self._zones = self.zones or Zones(self.records, Choices(self.records.database))

    @property
    def tools(self) -> list[Tool]:
        return [tool(method, groups=("reminders",)) for method in (self.remind, self.reminders)]

    async def remind(
        self,
        use: Use,
        about: Annotated[str, Field(min_length=1, max_length=300)],
        in_minutes: Annotated[float | None, Field(gt=0, le=MAX_DAYS * 24 * 60)] = None,
        at: Annotated[str | None, Field(description="Their local time, as YYYY-MM-DD HH:MM or HH:MM")] = None,
        timezone: Annotated[str | None, Field(description="Only if they have told you it; it is remembered")] = None,
        repeat: Annotated[Recurrence | None, Field(description="Only if they want it again and again")] = None,
    ) -> str:
        """Remind the person you are answering of something, here. Give either in_minutes or at, for the first time."""
        now, zone = use.clock.now(), await self._zone(use, timezone)
        if in_minutes:
            due = now + in_minutes * MINUTE
        elif not at:
            raise ToolError("Give either in_minutes or at.")
        elif not zone:
            raise ToolError("Their time zone is not known. Ask them for it; do not guess.")
        else:
            due = _moment(at, datetime.fromtimestamp(now, zone))
        if not now < due <= now + MAX_DAYS * DAY:
            raise ToolError(f"That must be within the coming year. It is now {_shown(now, zone)}.")
        if len(await self.records.of(Reminder, account=use.event.author.id)) >= MAX_PENDING:
            raise ToolError(f"They already have {MAX_PENDING} reminders waiting, which is the most.")
        reminder = Reminder.to(use.event, use.persona.id, about, due=due)
        if repeat:
            first = datetime.fromtimestamp(due, zone or UTC)
            due, name = next_time(first, repeat, now), zone.key if isinstance(zone, ZoneInfo) else None
            reminder = replace(reminder, due=due, repeat=repeat, first=first.isoformat(), zone=name)
        await self.scheduler.set_timer(due, use.turn.sourced(reminder))
        return f"Set for {_when(reminder, zone)}." + " /reminders cancels it." * bool(repeat)

    async def reminders(self, use: Use, cancel: Annotated[int | None, Field(description="A number")] = None) -> str:
        """List the reminders that the person you are answering has set in this room, or cancel one."""
        pending = await self.records.of(Reminder, account=use.event.author.id, room=use.event.room.id)
        pending = await use.turn.reading.add_records(self.records, pending)
        zone = await self._zone(use, None)
        if cancel is None:
            return "\n".join(f"{one.id}. {_when(one, zone)}: {one.text}" for one in pending) or "None."
        if cancel not in {one.id for one in pending}:
            raise ToolError("They have no reminder with that number here.")
        await self.records.erase(where.equal(id=cancel))
        return "Cancelled."

    async def _zone(self, use: Use, told: str | None) -> tzinfo | None:
        """Theirs or the server's. The host's is no more than a guess."""
        event, room = use.event, use.event.room
        if not told:
            return (await self._zones.of(event.author.id, room.server)).zone
        zone, account = await find_zone(told), event.author.id
        new = Zone(server=room.server, room=room.id, persona=use.persona.id, account=account, at=event.at, text=told)
        await self._zones.keep(use.turn.sourced(new))
        return zone


def _moment(text: str, now: datetime) -> float:
    """A time of day alone means its next occurrence."""
    try:
        if "-" in text[:5]:
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or now.tzinfo).timestamp()
        today = datetime.combine(now, time.fromisoformat(text.zfill(5)), now.tzinfo)
    except ValueError:
        raise ToolError("Write the time as YYYY-MM-DD HH:MM or HH:MM.") from None
    return (today if today > now else today + timedelta(days=1)).timestamp()


def _when(reminder: Reminder, zone: tzinfo | None) -> str:
    return _shown(reminder.due, zone) + (f", then {reminder.repeat}" if reminder.repeat else "")


def _shown(when: float, zone: tzinfo | None) -> str:
    return f"{datetime.fromtimestamp(when, zone or UTC):%A %Y-%m-%d %H:%M %Z}"

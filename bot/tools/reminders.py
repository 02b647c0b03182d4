"""Reminders, in the member's own time zone."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import Annotated

from pydantic import Field

from bot.clock import DAY, MINUTE
from bot.scheduler import Scheduler
from bot.store import Records, where
from bot.store.kinds import Reminder, Zone
from bot.tools.calendar import find_zone
from bot.tools.toolbox import Tool, ToolError, Use, tool

MAX_PENDING, MAX_DAYS = 20, 366


@dataclass
class ReminderTools:
    records: Records
    scheduler: Scheduler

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
    ) -> str:
        """Remind the person you are answering of something, here, once. Give either in_minutes or at."""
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
        if use.turn.origin == "reroll":  # the answer that this replaces may have set it already
            is_replaced = where.detail("event", use.event.id) & ~where.detail("turn", use.turn.id)
            await self.records.erase(where.of_kind(Reminder) & is_replaced)
        if len(await self.records.of(Reminder, account=use.event.author.id)) >= MAX_PENDING:
            raise ToolError(f"They already have {MAX_PENDING} reminders waiting, which is the most.")
        reminder = Reminder.to(use.event, use.persona.id, about, due=due, turn=use.turn.id)
        await self.scheduler.set_timer(due, use.turn.sourced(reminder))
        return f"Set for {_shown(due, zone)}."

    async def reminders(self, use: Use, cancel: Annotated[int | None, Field(description="A number")] = None) -> str:
        """List the reminders that the person you are answering has set in this room, or cancel one."""
        pending = await self.records.of(Reminder, account=use.event.author.id, room=use.event.room.id)
        pending = await use.turn.reading.add_records(self.records, pending)
        zone = await self._zone(use, None)
        if cancel is None:
            return "\n".join(f"{one.id}. {_shown(one.due, zone)}: {one.text}" for one in pending) or "None."
        if cancel not in {one.id for one in pending}:
            raise ToolError("They have no reminder with that number here.")
        await self.records.erase(where.equal(id=cancel))
        return "Cancelled."

    async def _zone(self, use: Use, told: str | None) -> tzinfo | None:
        known = await self.records.of(Zone, account=use.event.author.id, server=use.event.room.server)
        if not told:
            return await find_zone(known[0].text) if known else None
        zone, event = await find_zone(told), use.event
        room, account = event.room, event.author.id
        new = Zone(server=room.server, room=room.id, persona=use.persona.id, account=account, at=event.at, text=told)
        await self.records.derive(use.turn.sourced(new), replacing=[old.id for old in known])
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


def _shown(when: float, zone: tzinfo | None) -> str:
    return f"{datetime.fromtimestamp(when, zone or UTC):%A %Y-%m-%d %H:%M %Z}"

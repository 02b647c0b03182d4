"""Telling the time."""

from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from bot.memory.zones import UnknownZoneError, zone_named
from bot.tools.toolbox import ToolError, Use, tool


@tool
async def current_time(use: Use, timezone: str = "UTC") -> str:
    """The date and time now, in an IANA time zone such as Europe/Paris."""
    zone = await find_zone(timezone)
    now = datetime.fromtimestamp(use.clock.now(), zone)
    offset = f"{now:%z}"
    place = f"{zone.key}, " if isinstance(zone, ZoneInfo) else ""
    return f"{now:%A} {now.day} {now:%B %Y, %H:%M} ({place}UTC{offset[:3]}:{offset[3:]})"


async def find_zone(name: str) -> tzinfo:
    try:
        return await zone_named(name)
    except UnknownZoneError as error:
        raise ToolError(str(error)) from None

"""Telling the time."""

import asyncio
import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from difflib import get_close_matches
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from bot.personas.names import fold
from bot.tools.toolbox import ToolError, Use, tool

MAX_LENGTH = 64

_OFFSET = re.compile(r"(?:utc|gmt)? ?(?P<sign>[+-])(?P<hours>0?\d|1[0-4])(?::?(?P<minutes>[0-5]\d))?")


@tool
async def current_time(use: Use, timezone: str = "UTC") -> str:
    """The date and time now, in an IANA time zone such as Europe/Paris."""
    zone = await find_zone(timezone)
    now = datetime.fromtimestamp(use.clock.now(), zone)
    offset = f"{now:%z}"
    place = f"{zone.key}, " if isinstance(zone, ZoneInfo) else ""
    return f"{now:%A} {now.day} {now:%B %Y, %H:%M} ({place}UTC{offset[:3]}:{offset[3:]})"


async def find_zone(name: str) -> tzinfo:
    return await asyncio.to_thread(_zone, name)  # the first call reads hundreds of files


def _zone(name: str) -> tzinfo:
    key = _key(name[:MAX_LENGTH])
    if key in ("", "utc"):
        return UTC
    # Before the names, since the database's own GMT+2 lies two hours behind Greenwich.
    if offset := _OFFSET.fullmatch(key):
        ahead = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
        return timezone(ahead if offset["sign"] == "+" else -ahead)
    zones = _zones()
    if key in zones:
        return ZoneInfo(zones[key])
    guesses = dict.fromkeys(zones[near] for near in get_close_matches(key, zones, cutoff=0.8))
    hint = f"Did you mean {' or '.join(guesses)}?" if guesses else "Give its IANA name, such as Europe/Paris."
    raise ToolError(f"No time zone is called {name[:MAX_LENGTH]!r}. {hint}")


@cache
def _zones() -> dict[str, str]:
    """Each zone under its name and its city."""
    names = sorted(available_timezones() - {"localtime"})  # that one would give away where the host is
    return {_key(name.rpartition("/")[2]): name for name in names} | {_key(name): name for name in names}


def _key(name: str) -> str:
    return fold(name.replace("_", " ").replace("−", "-"))

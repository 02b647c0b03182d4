import pytest

from bot.tools.calendar import current_time
from bot.tools.toolbox import ToolError


async def test_the_time_is_the_clocks_and_in_utc_by_default(run, use):
    use.clock.advance(60)
    assert await run(current_time) == "Friday 4 July 2025, 22:31 (UTC+00:00)"


@pytest.mark.parametrize(
    ("timezone", "time"),
    [
        ("Asia/Tokyo", "Saturday 5 July 2025, 07:30 (Asia/Tokyo, UTC+09:00)"),
        ("europe/LONDON", "Friday 4 July 2025, 23:30 (Europe/London, UTC+01:00)"),
        (" new york ", "Friday 4 July 2025, 18:30 (America/New_York, UTC-04:00)"),
        ("São Paulo", "Friday 4 July 2025, 19:30 (America/Sao_Paulo, UTC-03:00)"),
        ("GMT+2", "Saturday 5 July 2025, 00:30 (UTC+02:00)"),
        ("UTC-03:30", "Friday 4 July 2025, 19:00 (UTC-03:30)"),
    ],
)
async def test_a_zone_is_known_by_name_city_or_offset(run, timezone, time):
    assert await run(current_time, timezone=timezone) == time


async def test_a_misspelt_zone_gets_a_suggestion(run):
    with pytest.raises(ToolError, match="Did you mean Asia/Tokyo"):
        await run(current_time, timezone="Tokio")


@pytest.mark.parametrize("timezone", ["Narnia", "../zone", "localtime", "UTC+99", "Europe"])
async def test_an_unknown_zone_is_refused(run, timezone):
    with pytest.raises(ToolError, match="No time zone"):
        await run(current_time, timezone=timezone)

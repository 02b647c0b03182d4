"""My data: what the cast keeps of whoever is looking."""

import re
from typing import NamedTuple

from fastapi import APIRouter, Response

from bot.api import Persona, Result
from bot.controls.privacy import PrivacyNotice
from bot.dashboard.rendering import page
from bot.dashboard.visit import Here, Visit

_TITLED = re.compile(r"^\*\*(.+?)[.:]?\*\*\s", re.MULTILINE)

router = APIRouter()


class Known(NamedTuple):
    persona: Persona
    memories: Result
    traits: Result


@router.get("/rooms/{room}/me")
async def my_data(visit: Here) -> Response:
    """Whoever has opted out or is not served still gets the notice, the export and the erasure."""
    notice = await visit.run("privacy")
    is_out = isinstance(notice, PrivacyNotice) and notice.is_opted_out
    unserved = visit.why_unserved
    return page(
        visit,
        "me/index.html",
        notice=notice,
        topics=_topics(notice.text)[1 if is_out else 0 :],  # the page says that they have opted out in its own place
        is_out=is_out,
        unserved=unserved,
        kept=None if is_out or unserved else await _kept(visit),
    )


async def _kept(visit: Visit) -> dict[str, object]:
    cast = visit.hearth.casts.of(visit.caller.room.server)
    known = [
        Known(one, await visit.run("memory list", persona=one), await visit.run("trait list", persona=one))
        for one in cast
    ]
    times = {path: await visit.run(path) for path in ("reminders", "timezone", "checkins")}
    zones = await visit.hearth.controls.suggest(visit.caller, "timezone", "zone", {})
    return {"cast": cast, "known": known, "zones": zones, **times}


def _topics(notice: str) -> list[tuple[str, list[str]]]:
    """The notice in the very words of /privacy, as points under its titles."""
    parts = _TITLED.split(notice)[1:]
    points = ([line.removeprefix("- ") for line in text.strip().splitlines()] for text in parts[1::2])
    return list(zip(parts[::2], points, strict=True))

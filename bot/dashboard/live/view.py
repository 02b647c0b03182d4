"""All that Live tells one visitor, as a page or as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.api import Persona, Refusal
from bot.dashboard.live.curves import Chart, chart_of
from bot.dashboard.live.feed import Entry, entries_for
from bot.dashboard.visit import Visit
from bot.dashboard.words import WORDS
from bot.personas import Cast
from bot.scenes import Verdict


@dataclass(frozen=True)
class View:
    refusal: Refusal | None  # why there are no entries, and perhaps no chart
    chart: Chart | None = None
    entries: Sequence[Entry] = ()
    cast: Cast | None = None
    closed: str | None = None  # why nobody may speak
    is_busy: bool = False
    writer: Persona | None = None


async def view_for(visit: Visit) -> View:
    """With the checks of /heat for the chart, and those of /why for the rest."""
    hearth, engine, room = visit.hearth, visit.hearth.engine, visit.caller.room
    if why := visit.why_unserved:
        return View(Refusal("commands.not_served", {"why": why}))
    if not visit.caller.may_use("heat"):
        return View(Refusal("commands.switched_off", {"name": "heat"}))
    if not visit.may_ask_why:
        code = "commands.switched_off" if visit.caller.may_read_back else "live.needs_history"
        return View(Refusal(code, {"name": "why"}, catalogue=WORDS), chart_of(hearth, room, ()))
    entries, cast, turns = await entries_for(visit), hearth.casts.at(room), engine.turns.of(room.id)
    due = [key for turn in turns[:1] for key in turn.trace.who(Verdict.SPEAK)[len(turn.life.spoken) :]]
    return View(
        refusal=None,
        chart=chart_of(hearth, room, engine.scenes[room.id].traces),
        entries=entries,
        cast=cast,
        closed=engine.attention.why_closed(cast),
        is_busy=bool(turns),
        writer=cast.personas.get(due[0]) if due else None,
    )

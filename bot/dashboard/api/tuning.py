"""Trying changes to when the cast speaks, and saving them."""

from typing import Literal

from fastapi import APIRouter, Response
from pydantic import Field

from bot.api import Done, Event
from bot.dashboard.api.commands import attached
from bot.dashboard.api.outcomes import Blob, Outcome, outcome
from bot.dashboard.denial import DeniedError
from bot.dashboard.tuning import sources
from bot.dashboard.tuning.changes import Changes, steps_to, supposing
from bot.dashboard.tuning.comparison import compare
from bot.dashboard.visit import Managing, Visit
from bot.dashboard.words import WORDS
from bot.operations.rehearsal import rehearse

router = APIRouter()

_replaying: set[str] = set()  # servers


class Trial(Changes):
    source: Literal["recent", "sample", "log"] = "recent"
    log: Blob | None = Field(None, description="JSON Lines of id, ts, author and text, or DiscordChatExporter JSON")


@router.post("/rooms/{room}/tuning/replay", response_model=Outcome)
async def replay_changes(visit: Managing, trial: Trial) -> Response:
    """Replay some chat under the present settings and under these. Nothing is saved, posted or spent."""
    hearth, room = visit.hearth, visit.caller.room
    if (allowed := await visit.run("server show")).outcome != "done":
        return outcome(allowed)
    steps = steps_to(trial, hearth, room)
    if room.server in _replaying:
        raise DeniedError(429, "tuning.busy")
    _replaying.add(room.server)
    try:
        log = await _chat(visit, trial)
        old, new = supposing([], hearth.choices, room), supposing(steps, hearth.choices, room)
        runs = await rehearse(hearth, log, *((old, new) if steps else (old,)))
    finally:
        _replaying.discard(room.server)
    return outcome(compare(log, runs[0], runs[-1], is_changed=bool(steps)))


@router.post("/rooms/{room}/tuning", response_model=Outcome)
async def save_changes(visit: Managing, changes: Changes) -> Response:
    """Set modes, profiles, pacing and the host, by running the command for each one that differs."""
    if (allowed := await visit.run("server show")).outcome != "done":
        return outcome(allowed)
    steps, caveats = steps_to(changes, visit.hearth, visit.caller.room), list[str]()
    for step in steps:
        if (result := await visit.run(step.command, **step.values)).outcome != "done":
            return outcome(result)
        caveats = result.as_data().get("caveats", caveats)
    return outcome(Done("tuning.saved", {"changes": len(steps), "caveats": caveats}, catalogue=WORDS))


async def _chat(visit: Visit, trial: Trial) -> list[Event]:
    if trial.source == "recent":
        return await sources.recent(visit)
    if trial.source == "sample":
        return sources.sample(visit.hearth, visit.caller.room)
    if not trial.log:
        raise DeniedError(422, "tuning.no_log", option="log")
    return await sources.uploaded(attached("log", trial.log), visit.hearth, visit.caller.room)

"""Trying changes to when the cast speaks, and saving them."""

from typing import Literal

from fastapi import APIRouter, Response
from pydantic import Field

from bot.api import Done, Event
from bot.dashboard.api.commands import attached
from bot.dashboard.api.outcomes import Blob, Outcome, outcome, outcome_with
from bot.dashboard.denial import DeniedError
from bot.dashboard.tuning import sources
from bot.dashboard.tuning.causes import Trial
from bot.dashboard.tuning.changes import Changes, steps_to, supposing
from bot.dashboard.tuning.comparison import compare
from bot.dashboard.tuning.present import Tuning, tuning_of
from bot.dashboard.visit import Managing, Visit
from bot.dashboard.words import WORDS
from bot.operations.rehearsal import rehearse

router = APIRouter(tags=["tuning"])


class Replay(Changes):
    source: Literal["recent", "sample", "log"] = "recent"
    log: Blob | None = Field(None, description="JSON Lines of id, ts, author and text, or DiscordChatExporter JSON")


@router.get("/rooms/{room}/tuning", response_model=outcome_with(Tuning))
async def read_tuning(visit: Managing) -> Response:
    """The modes, profiles, pacing and host as they stand. `channel` and `server` are as saving takes them."""
    if (allowed := await visit.run("server show")).outcome != "done":
        return outcome(allowed)
    return outcome(Done("tuning.shown", dict(tuning_of(visit.hearth, visit.caller.room)), catalogue=WORDS))


@router.post("/rooms/{room}/tuning/replay", response_model=Outcome)
async def replay_changes(visit: Managing, replay: Replay) -> Response:
    """Replay some chat under the present settings and under these. Nothing is saved, posted or spent."""
    hearth, room = visit.hearth, visit.caller.room
    if (allowed := await visit.run("server show")).outcome != "done":
        return outcome(allowed)
    steps = steps_to(replay, hearth, room)
    if room.server in visit.site.replaying:
        raise DeniedError(429, "tuning.busy")
    visit.site.replaying.add(room.server)
    try:
        log = await _chat(visit, replay)
        old, new = supposing([], hearth.choices, room), supposing(steps, hearth.choices, room)
        runs = await rehearse(hearth, log, *((old, new) if steps else (old,)))
    finally:
        visit.site.replaying.discard(room.server)
    return outcome(compare(log, Trial(runs[0], room, old), Trial(runs[-1], room, new), is_changed=bool(steps)))


@router.post("/rooms/{room}/tuning", response_model=Outcome)
async def save_changes(visit: Managing, changes: Changes) -> Response:
    """Set modes, profiles, pacing and the host, by running the command for each one that differs."""
    if (allowed := await visit.run("server show")).outcome != "done":
        return outcome(allowed)
    steps, caveats = steps_to(changes, visit.hearth, visit.caller.room), list[str]()
    if barred := next((step.command for step in steps if not visit.caller.may_use(step.command)), None):
        raise DeniedError(403, "commands.switched_off", name=barred.split()[0])  # before any of them is taken
    for step in steps:
        if (result := await visit.run(step.command, **step.values)).outcome != "done":
            return outcome(result)
        caveats = result.as_data().get("caveats", caveats)
    return outcome(Done("tuning.saved", {"changes": len(steps), "caveats": caveats}, catalogue=WORDS))


async def _chat(visit: Visit, replay: Replay) -> list[Event]:
    if replay.source == "recent":
        return await sources.recent(visit)
    if replay.source == "sample":
        return sources.sample(visit.hearth, visit.caller.room)
    if not replay.log:
        raise DeniedError(422, "tuning.no_log", option="log")
    return await sources.uploaded(attached("log", replay.log), visit.hearth, visit.caller.room)

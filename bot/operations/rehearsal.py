"""Replaying a log inside the running bot, with its real cast, under choices that need not have been made.

Only attention is built anew, so no model, server or extension is started, and nothing is written.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, cast

from bot.app import Hearth
from bot.attention import Attention
from bot.attention.adapters import MAY_FOLLOW
from bot.attention.gate import Ruling
from bot.clock import ManualClock
from bot.events import Event
from bot.mind import SelfStates, Thoughts
from bot.notifications import Notifier
from bot.operations.replay import OPEN_TO_ALL, NoVenue, Replayed, play
from bot.personas import Casts, Persona
from bot.personas.profiles import Profiles
from bot.scenes import Access, Admission, Scenes
from bot.scheduler import Scheduler
from bot.store import Choices, Retracted
from bot.turns import Decision, Turn, Verdict
from bot.turns.notifications import Decided


@dataclass
class UnaskedGate:
    """Notes what a model would be asked.

    It lets somebody join in, or pacing would have nothing to hold back. It takes up no doubtful follow-up, since
    each imagined answer would make the next line another, and one call by name would never end.
    """

    asked: dict[tuple[str, str], Decision] = field(default_factory=dict)  # by event and persona
    calls: int = 0

    async def rule(self, turn: Turn, candidates: Sequence[Persona], *_: object) -> Ruling | None:
        first = candidates[0]
        self.calls += len(first.voting_models) if "vote" in first.chain else 1
        self.asked |= {(turn.event.id, one.persona): one for one in turn.who(Verdict.ASK)}
        if turn.who(Verdict.ASK)[0].adapter == MAY_FOLLOW:
            return Ruling(None, "the model is taken to say no")
        return None if turn.is_prompted else Ruling(first.id, "the model is taken to say yes")


@dataclass(frozen=True)
class Rehearsed:
    replayed: Replayed
    gate: UnaskedGate | None  # None where the bot asks no model whether to speak
    decisions: dict[str, Sequence[Decision]]  # the last word on each event
    profiles: Profiles  # before any persona adjusts one


async def rehearse(hearth: Hearth, log: Sequence[Event], *choices: Choices) -> list[Rehearsed]:
    """Once under each of the choices, with the cast as it is now, whoever is added or edited meanwhile."""
    server, personas = log[0].room.server, copy(hearth.casts.server_personas)
    personas.by_server = {server: dict(personas.by_server.get(server, {}))}
    casts = [Casts(hearth.casts.library, one, personas) for one in choices]
    return [await _once(hearth, log, *pair) for pair in zip(casts, choices, strict=True)]


async def _once(hearth: Hearth, log: Sequence[Event], casts: Casts, choices: Choices) -> Rehearsed:
    """The cast starts cold and in no mood. Directors are left out, since they keep the state of real rooms."""
    clock, gate = ManualClock(log[0].at), UnaskedGate() if hearth.engine.attention.gate else None
    attention = _apart(hearth, casts, choices, clock, gate)
    decisions: dict[str, Sequence[Decision]] = {}
    attention.notifier.subscribe(Decided, lambda decided: decisions.update({decided.event.id: decided.decisions}))
    return Rehearsed(await play(attention, clock, log), gate, decisions, casts.library.profiles)


def _apart(hearth: Hearth, casts: Casts, choices: Choices, clock: ManualClock, gate: UnaskedGate | None) -> Attention:
    records, settings = hearth.records, hearth.settings.model_copy(update=OPEN_TO_ALL)
    scheduler, venue = Scheduler(clock, records), cast(Any, NoVenue())
    admission = Admission(records.database, choices, Access(settings, records.database))
    thoughts = Thoughts(records, choices, hearth.gateway)
    return replace(
        hearth.engine.attention,
        settings=settings,
        scheduler=scheduler,
        casts=casts,
        scenes=Scenes(venue, admission, scheduler, Retracted(), ()),
        states=SelfStates(records.database, thoughts, hearth.memory.visibility, clock),
        gate=cast(Any, gate),
        notifier=Notifier(),
        venue=venue,
        directors=(),
    )

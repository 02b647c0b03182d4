"""The chain. Each adapter is a pure function with an opinion on whether one persona should speak, or None."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import structlog

from bot.attention.follow_up import Likelihood, follow_up_likelihood
from bot.events import Event
from bot.personas import Cast, Persona
from bot.scenes import Decision, Verdict

log = structlog.get_logger()

Opinion = tuple[Verdict, str]  # and the reason


@dataclass(slots=True)
class Cue:
    """All that the adapters may know of an event."""

    event: Event
    earlier: Sequence[Event]
    cast: Cast
    called: Mapping[str, str]  # the ids of the personas that it addresses, and how
    temperatures: Mapping[str, float]
    reluctance: Mapping[str, float]  # added to a persona's threshold, by its self-state
    closed: str | None  # why nobody may speak at all
    objection: str | None  # to speaking unprompted

    def threshold(self, persona: Persona) -> float:
        return self.cast.profiles[persona.id].activation_threshold + self.reluctance.get(persona.id, 0)


def mention(cue: Cue, persona: Persona) -> Opinion | None:
    if not cue.called:
        return None
    if how := cue.called.get(persona.id):
        return Verdict.SPEAK, how
    return Verdict.SILENT, "the message is for another persona"


def follow_up(cue: Cue, persona: Persona) -> Opinion | None:
    match follow_up_likelihood(cue.event, cue.earlier, persona.id):
        case Likelihood.SURE:
            return Verdict.SPEAK, "the person it is talking with went on"
        case Likelihood.MAYBE:
            return Verdict.ASK, "the person it was talking with may be going on"
    return None


def thermal(cue: Cue, persona: Persona) -> Opinion | None:
    if cue.temperatures[persona.id] < cue.threshold(persona) - 1e-9:
        return Verdict.SILENT, "not warm enough to speak unprompted"
    return None


def llm(cue: Cue, persona: Persona) -> Opinion | None:
    if cue.objection:
        return Verdict.SILENT, cue.objection
    return Verdict.ASK, "warm enough to join in"


ADAPTERS: dict[str, Callable[[Cue, Persona], Opinion | None]] = {
    "mention": mention,
    "follow-up": follow_up,
    "thermal": thermal,
    "llm": llm,
}


def decide(cue: Cue, persona: Persona) -> Decision:
    """The first opinion wins, and the default is silence."""
    temperature, threshold = cue.temperatures[persona.id], cue.threshold(persona)
    if cue.closed:
        return Decision(persona.id, Verdict.SILENT, "mode", cue.closed, temperature, threshold)
    for name in persona.chain:
        try:
            opinion = ADAPTERS[name](cue, persona)
        except Exception:
            log.exception("adapter.failed", adapter=name)
            continue
        if opinion:
            return Decision(persona.id, opinion[0], name, opinion[1], temperature, threshold)
    return Decision(persona.id, Verdict.SILENT, "default", "no adapter saw a reason to speak", temperature, threshold)

"""The chain. Each adapter is a pure function with an opinion on whether one persona should speak, or None."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import structlog

from bot.attention.exchange import Line, is_engaged, read_lines
from bot.attention.follow_up import LAPSE_SECONDS, LIKELY, POSSIBLE, SURE, follow_up_score, is_talking_with
from bot.attention.wording import ACKNOWLEDGES, SAYS_ANYONE, is_question
from bot.events import MESSAGE, Event
from bot.personas import Cast, Persona
from bot.personas.names import Names
from bot.personas.schema import Rule
from bot.text.topics import topic_of
from bot.turns import Decision, Verdict

log = structlog.get_logger()


class Opinion(NamedTuple):
    verdict: Verdict
    reason: str
    is_prompted: bool = True  # False where it would be joining in unasked
    is_likely: bool = False  # of an `ask`: speak if the gate cannot be had


@dataclass(slots=True)
class Cue:
    """All that the adapters may know of an event."""

    event: Event
    earlier: Sequence[Event]
    cast: Cast
    called: Mapping[str, str]  # the ids of the personas that it addresses, and how
    temperatures: Mapping[str, float]
    thresholds: Mapping[str, float]  # as each persona's self-state has bent them
    closed: str | None  # why nobody may speak at all
    objection: str | None  # to speaking unprompted
    is_overdue: bool = False  # a question that has gone unanswered
    _lines: list[Line] | None = None
    _talking: set[str | None] | None = None

    @property
    def lines(self) -> list[Line]:
        if self._lines is None:
            self._lines = read_lines(self.event, self.earlier)
        return self._lines

    @property
    def talking(self) -> set[str | None]:
        """The ids of the personas that have posted here lately."""
        if self._talking is None:
            since = self.event.at - LAPSE_SECONDS
            self._talking = {event.author.persona for event in self.earlier if event.at >= since}
        return self._talking


_TOO_COLD = Opinion(Verdict.SILENT, "not warm enough to speak unprompted")


def rules(cue: Cue, persona: Persona) -> Opinion | None:
    return _ruling(persona, cue.event)


def mention(cue: Cue, persona: Persona) -> Opinion | None:
    if not cue.called:
        return None
    if how := cue.called.get(persona.id):
        return Opinion(Verdict.SPEAK, how)
    return Opinion(Verdict.SILENT, "the message is for another persona")


def follow_up(cue: Cue, persona: Persona) -> Opinion | None:
    event = cue.event
    if persona.id not in cue.talking or event.pinged or event.reply_to or event.author.is_bot or cue.is_overdue:
        return None
    if (score := follow_up_score(cue.lines, persona.id)) < POSSIBLE:
        return None
    # Taking up a line from somebody that it has not been talking with is joining in, and is limited as that is.
    if not is_talking_with(cue.lines, persona):
        maybe = Opinion(Verdict.ASK, "this may be meant for it", is_prompted=False, is_likely=score >= LIKELY)
        return None if cue.objection else maybe
    # A bare "ok" is surely meant for it, but may well be the last word.
    if score >= SURE and not ACKNOWLEDGES.fullmatch(event.text.rstrip(" .!")):
        return Opinion(Verdict.SPEAK, "the person it is talking with went on")
    return Opinion(Verdict.ASK, "the person it was talking with may be going on", is_likely=score >= LIKELY)


def thermal(cue: Cue, persona: Persona) -> Opinion | None:
    is_cold = cue.temperatures[persona.id] < cue.thresholds[persona.id] - 1e-9
    return _TOO_COLD if is_cold and not cue.is_overdue else None


def heuristic(cue: Cue, persona: Persona) -> Opinion | None:
    event = cue.event
    if event.kind != MESSAGE or persona.id in cue.called:
        return None
    if cue.lines[0].to - {persona.name.casefold()}:
        return Opinion(Verdict.SILENT, "the message is for somebody else")
    if not topic_of(" ".join([*persona.interests, persona.description])).isdisjoint(topic_of(event.text)):
        return None
    # Any other question can wait: if nobody answers it, it comes back overdue.
    if cue.is_overdue or (is_question(event.text) and SAYS_ANYONE.search(event.text) and not is_engaged(cue.lines)):
        return None
    return Opinion(Verdict.SILENT, "the message is on none of its subjects")


def gate(cue: Cue, persona: Persona) -> Opinion | None:
    if how := cue.called.get(persona.id):  # only in a chain without `mention`
        return Opinion(Verdict.ASK, how, is_likely=True)
    if cue.objection:
        return Opinion(Verdict.SILENT, cue.objection)
    return Opinion(Verdict.ASK, "nobody has answered" if cue.is_overdue else "it might join in", is_prompted=False)


Adapter = Callable[[Cue, Persona], Opinion | None]

ADAPTERS: dict[str, Adapter] = {
    "rules": rules,
    "mention": mention,
    "follow-up": follow_up,
    "thermal": thermal,
    "heuristic": heuristic,
    "llm": gate,
    "vote": gate,  # the same question, which the gate then puts to several models
}


def decide(cue: Cue, persona: Persona, adapters: Mapping[str, Adapter] = ADAPTERS) -> Decision:
    """The first opinion wins, and the default is silence."""
    temperature, threshold = cue.temperatures[persona.id], cue.thresholds[persona.id]
    if cue.closed:
        return Decision(persona.id, Verdict.SILENT, "mode", cue.closed, temperature, threshold)
    for name in cue.cast.chains[persona.id]:
        try:
            if opinion := adapters[name](cue, persona):
                verdict, reason, is_prompted, is_likely = opinion
                return Decision(persona.id, verdict, name, reason, temperature, threshold, is_prompted, is_likely)
        except Exception:
            log.exception("adapter.failed", adapter=name)
    return Decision(persona.id, Verdict.SILENT, "default", "no adapter saw a reason to speak", temperature, threshold)


def is_barred(persona: Persona, event: Event) -> bool:
    """Whether its own rules keep it from answering."""
    ruling = _ruling(persona, event)
    return ruling is not None and ruling.verdict is Verdict.SILENT


def _ruling(persona: Persona, event: Event) -> Opinion | None:
    for number, rule in enumerate(persona.rules, 1):
        if _applies(rule, event):
            verdict = Verdict.SPEAK if rule.answer == "always" else Verdict.SILENT
            return Opinion(verdict, f"its rule {number} says to {rule.answer} answer this")
    return None


def _applies(rule: Rule, event: Event) -> bool:
    room = event.room
    here = {room.id, room.parent, room.name.casefold(), room.parent_name.casefold()}
    return (
        (not rule.roles or not event.author.roles.isdisjoint(rule.roles))
        and (not rule.rooms or any(name.removeprefix("#").casefold() in here for name in rule.rooms))
        and (not rule.words or bool(_matcher(rule.words).find(event.text)))
    )


@lru_cache(maxsize=256)
def _matcher(words: tuple[str, ...]) -> Names:
    return Names({"rule": words})

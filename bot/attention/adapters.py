"""The chain. Each adapter is a pure function with an opinion on whether one persona should speak, or None."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import structlog

from bot.attention.calls import Doubt
from bot.attention.exchange import Line, is_crowded, is_engaged, read_lines
from bot.attention.follow_up import LIKELY, POSSIBLE, are_alone, is_talking_with, may_have_parted, recent_speakers
from bot.attention.ranking import chances
from bot.attention.wording import SAYS_ANYONE, is_question, may_need_no_answer, may_part
from bot.clock import HOUR
from bot.events import MESSAGE, Event
from bot.personas import Cast, Persona
from bot.personas.names import Names
from bot.personas.schema import Rule
from bot.text.topics import topic_of
from bot.turns import Decision, Verdict

log = structlog.get_logger()

MAY_BE_NAMED, MAY_FOLLOW = "mention", "follow-up"  # the adapters whose doubts have limits of their own
OVERDUE = "nobody has answered"
PARTED = "this member said goodbye, or asked for quiet, and has not called since"
TOO_MANY_DOUBTS = "the talk has moved on since its last post, so it waits to be called"
LEFT_ALONE_SECONDS = HOUR  # after a goodbye, before anybody joins in on that member's lines
_JOINING_IN = ("thermal", "heuristic", "llm", "vote")


class Opinion(NamedTuple):
    """An adapter's verdict on whether a persona speaks, with its reason."""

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
    _talking: set[str] | None = None
    _chances: Mapping[str, float] | None = None
    doubtful: Mapping[str, Doubt] = field(default_factory=dict)  # the ids of those that it names but may not address
    drawn: Collection[str] = ()  # the ids of those whose preoccupations it touches
    bar: str | None = None  # an objection that no heat or waiting would lift
    parted_at: float | None = None  # when its author ended their exchange with the cast
    may_doubt: bool = True  # the gate may still be asked about a follow-up

    @property
    def lines(self) -> list[Line]:
        if self._lines is None:
            self._lines = read_lines(self.event, self.earlier)
        return self._lines

    @property
    def talking(self) -> set[str]:
        """The ids of the personas that have posted here lately."""
        if self._talking is None:
            self._talking = recent_speakers(self.event, self.earlier)
        return self._talking

    @property
    def chances(self) -> Mapping[str, float]:
        """By persona id, that the event answers it."""
        if self._chances is None:
            self._chances = chances(self.lines)
        return self._chances


_TOO_COLD = Opinion(Verdict.SILENT, "not warm enough to speak unprompted")


def rules(cue: Cue, persona: Persona) -> Opinion | None:
    return _ruling(persona, cue.event)


def mention(cue: Cue, persona: Persona) -> Opinion | None:
    if cue.called:
        if how := cue.called.get(persona.id):
            return Opinion(Verdict.SPEAK, how)
        return Opinion(Verdict.SILENT, "the message is for another persona")
    if not cue.doubtful or not (doubt := cue.doubtful.get(persona.id)):
        return None
    if "llm" not in persona.chain and "vote" not in persona.chain:
        return Opinion(Verdict.SPEAK if doubt.is_likely else Verdict.SILENT, doubt.reason)
    # Where the line is a follow-up anyway, it hardly matters what the name is.
    going_on = follow_up(cue, persona) if MAY_FOLLOW in persona.chain and not cue.event.room.is_dm else None
    if going_on and going_on.verdict is Verdict.SPEAK:
        return None
    return Opinion(Verdict.ASK, doubt.reason, is_likely=doubt.is_likely or bool(going_on and going_on.is_likely))


def follow_up(cue: Cue, persona: Persona) -> Opinion | None:
    event = cue.event
    if persona.id not in cue.talking or event.pinged or event.reply_to or event.author.is_bot or cue.is_overdue:
        return None
    if cue.parted_at is not None:
        return Opinion(Verdict.SILENT, PARTED) if _is_left_alone(cue) else None
    if (chance := cue.chances.get(persona.id, 0)) < POSSIBLE:
        return None
    is_partner, has_parted = is_talking_with(cue.lines, persona), may_have_parted(cue.lines)
    is_likely = chance >= LIKELY and not has_parted
    may_end = may_part(event.text) or may_need_no_answer(event.text)
    if is_partner and is_likely and not may_end and are_alone(cue.lines, persona):
        return Opinion(Verdict.SPEAK, "the person it is talking with went on")
    if not cue.may_doubt:
        return Opinion(Verdict.SILENT, TOO_MANY_DOUBTS) if is_likely else None
    if is_partner:
        return Opinion(Verdict.ASK, "the person it was talking with may be going on", is_likely=is_likely)
    # Taking up a line from somebody that it has not been talking with is joining in, and is limited as that is.
    return None if cue.objection else Opinion(Verdict.ASK, "this may be meant for it", False, is_likely)


def thermal(cue: Cue, persona: Persona) -> Opinion | None:
    short = cue.thresholds[persona.id] - cue.temperatures[persona.id]
    if short <= 1e-9 or cue.is_overdue:
        return None
    # Having been passed over for small talk must not cost it a question to the room.
    return None if short <= cue.cast.profiles[persona.id].heat_rate and _asks_the_room(cue) else _TOO_COLD


def heuristic(cue: Cue, persona: Persona) -> Opinion | None:
    event = cue.event
    if event.kind != MESSAGE or persona.id in cue.called:
        return None
    if cue.lines[0].to - {persona.name.casefold()}:
        return Opinion(Verdict.SILENT, "the message is for somebody else")
    if not topic_of(" ".join([*persona.interests, persona.description])).isdisjoint(topic_of(event.text)):
        return None
    # Any other question can wait: if nobody answers it, it comes back overdue.
    if persona.id in cue.drawn or cue.is_overdue or _asks_the_room(cue):
        return None
    return Opinion(Verdict.SILENT, "the message is on none of its subjects")


def gate(cue: Cue, persona: Persona) -> Opinion | None:
    if how := cue.called.get(persona.id):  # this and the next, only in a chain without `mention`
        return Opinion(Verdict.ASK, how, is_likely=True)
    if doubt := cue.doubtful.get(persona.id):
        return Opinion(Verdict.ASK, doubt.reason, is_likely=doubt.is_likely)
    if objection := PARTED if _is_left_alone(cue) else cue.objection:
        return Opinion(Verdict.SILENT, objection)
    return Opinion(Verdict.ASK, OVERDUE if cue.is_overdue else "it might join in", is_prompted=False)


def _asks_the_room(cue: Cue) -> bool:
    """And needs no waiting for. In a crowd, people get the first chance to answer."""
    if not is_question(cue.event.text) or not SAYS_ANYONE.search(cue.event.text):
        return False
    return not is_engaged(cue.lines) and not is_crowded(cue.lines)


def _is_left_alone(cue: Cue) -> bool:
    return cue.parted_at is not None and cue.event.at - cue.parted_at < LEFT_ALONE_SECONDS


Adapter = Callable[[Cue, Persona], Opinion | None]
"""Gives an opinion on whether a persona speaks, or None to leave it to the next adapter."""

ADAPTERS: dict[str, Adapter] = {
    "rules": rules,
    "mention": mention,
    "follow-up": follow_up,
    "thermal": thermal,
    "heuristic": heuristic,
    "llm": gate,
    "vote": gate,  # the same question, which the gate then puts to several models
}


def decide(cue: Cue, persona: Persona, added: Mapping[str, Adapter] = ADAPTERS) -> Decision:
    """The first opinion wins, and the default is silence. `added` has the adapters of extensions."""
    temperature, threshold = cue.temperatures[persona.id], cue.thresholds[persona.id]
    if cue.closed:
        return Decision(persona.id, Verdict.SILENT, "mode", cue.closed, temperature, threshold)
    for name in cue.cast.chains[persona.id]:
        try:
            if opinion := (ADAPTERS.get(name) or added[name])(cue, persona):
                verdict, reason, is_prompted, is_likely = opinion
                if cue.bar and verdict is Verdict.SILENT and name in _JOINING_IN:
                    name, reason = "mode", cue.bar  # it would have been silent however warm, and on any subject
                return Decision(persona.id, verdict, name, reason, temperature, threshold, is_prompted, is_likely)
        except Exception:
            log.exception("adapter.failed", adapter=name)
    return Decision(persona.id, Verdict.SILENT, "default", "nothing gave it a reason to speak", temperature, threshold)


def decide_as_directed(cue: Cue, persona: Persona, director: str, opinion: Opinion) -> Decision:
    """Its own rules still come first."""
    own = _ruling(persona, cue.event)
    verdict, reason, is_prompted, is_likely = own or opinion
    heat = cue.temperatures[persona.id], cue.thresholds[persona.id]
    return Decision(persona.id, verdict, "rules" if own else director, reason, *heat, is_prompted, is_likely)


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

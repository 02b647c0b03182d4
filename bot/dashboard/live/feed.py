"""A room's latest lines, each with what the cast made of it. They are read afresh for each look."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from bot.api import Author, Event, Persona
from bot.controls.explaining import DecisionSummary, Explanation, explanation_of
from bot.dashboard.playground.venue import Line
from bot.dashboard.visit import Visit
from bot.dashboard.words import WORDS
from bot.events import MESSAGE
from bot.scenes import Trace, Verdict
from bot.scenes.window import WINDOW
from bot.store.kinds import StoredTrace
from bot.wording import say

NOBODY = Author(id="", name="")  # stands for the author of a message that was set aside


@dataclass(frozen=True, slots=True)
class Cost:
    amount: float
    currency: str
    is_partial: bool  # some of the models have no price


@dataclass(frozen=True, slots=True)
class Why:
    told: Explanation
    has_posted: bool
    read: Sequence[str]  # the ids of the lines that the prompt held
    cached_tokens: int
    cost: Cost | None  # None where there is no price, or it is not this caller's to know

    @property
    def money(self) -> str:
        if not self.cost:
            return ""
        money = say("usage.money", amount=self.cost.amount, currency=self.cost.currency)
        return f"at least {money}" if self.cost.is_partial else money

    @property
    def is_silence(self) -> bool:
        return all(one.verdict is Verdict.SILENT for one in self.told.decisions)

    @property
    def alike(self) -> list[list[DecisionSummary]]:
        """Neighbours who decided the same for the same reason. Those who speak come first."""
        ordered = sorted(self.told.decisions, key=lambda one: one.verdict is Verdict.SILENT)
        return [list(same) for _, same in groupby(ordered, lambda one: (one.verdict, one.reason))]


@dataclass(frozen=True, slots=True)
class Entry:
    line: Line
    persona: Persona | None
    why: Why | None
    is_joined: bool  # it was read as one with a later line, which has the reasons

    @property
    def version(self) -> str:
        """It changes with anything that is shown. Python salts the hash, so it gives no words away."""
        why = self.why and (self.why.told.as_data(), self.why.has_posted, self.why.read, self.why.cost)
        return f"{hash((self.line, self.persona and self.persona.avatar, repr(why), self.is_joined)) % 2**40:x}"


async def entries_for(visit: Visit) -> list[Entry]:
    """For a caller whom /why would answer."""
    hearth, room = visit.hearth, visit.caller.room
    traces = await _stored_traces(visit) + list(hearth.engine.scenes[room.id].traces)
    lines = _lines(visit)[-WINDOW:]  # after the wait, in which something may have been taken back
    cast = hearth.casts.of(room.server)
    names, by_name = {one.id: one.name for one in cast}, {one.name: one for one in cast}
    placed = _placed(traces, {line.id for line in lines})
    joined = {key for trace in placed.values() for key in trace.events[:-1]}
    return [
        Entry(
            line,
            by_name.get(line.author.name) if line.author.persona or line.face else None,
            _why(visit, line, placed[line.id], names) if line.id in placed else None,
            line.id in joined,
        )
        for line in lines
    ]


def _lines(visit: Visit) -> list[Line]:
    hearth, room = visit.hearth, visit.caller.room
    if visit.site.playground:
        return visit.site.playground.transcript(room.id)
    scene = hearth.engine.scenes[room.id]
    lines = [_line(event) for event in scene.events]
    # A rejected message leaves the window at once, and only the decision is left to show.
    began = hearth.choices.own(room.server, room.id).scene_began or 0
    for trace in scene.traces:
        if trace.route == "MANIPULATION" and trace.at >= began and all(one.id != trace.events[-1] for one in lines):
            place = next((index for index, line in enumerate(lines) if line.at > trace.at), len(lines))
            lines.insert(place, Line(id=trace.events[-1], at=trace.at, author=NOBODY, text=""))
    return lines


def _line(event: Event) -> Line:
    kind = [] if event.kind == MESSAGE else [event.kind]
    parts = [*kind, *event.rolls, *(file.name for file in event.attachments)]
    footnote = WORDS.say("live.footnote", parts=parts) if parts else ""
    return Line(
        id=event.id, at=event.at, author=event.author, text=event.text, reply_to=event.reply_to, footnote=footnote
    )


async def _stored_traces(visit: Visit) -> list[Trace]:
    """Of the replies that a window was refilled with, as after a restart. Oldest first."""
    records, room = visit.hearth.records, visit.caller.room
    scene = visit.hearth.engine.scenes[room.id]
    known = {key for trace in scene.traces for key in trace.events}
    answers = (one for one in list(scene.events)[-WINDOW:] if one.author.persona and one.reply_to)
    if not (unexplained := {one.id for one in answers if one.reply_to not in known}):
        return []
    stored = await records.of(StoredTrace, server=room.server, room=room.id, limit=WINDOW)
    return [Trace.from_json(one.details) for one in reversed(stored) if unexplained.intersection(one.posts)]


def _placed(traces: Iterable[Trace], shown: set[str]) -> dict[str, Trace]:
    """Each line's latest. It goes under the last of the lines that were read as one, or else under its own post."""
    placed: dict[str, Trace] = {}
    for trace in traces:
        for key in trace.events:
            placed.pop(key, None)
        if key_shown := next((key for key in (trace.events[-1], *trace.posts) if key in shown), None):
            placed[key_shown] = trace
    return placed


def _why(visit: Visit, line: Line, trace: Trace, names: dict[str, str]) -> Why:
    bill, cost = trace.usage, None
    # As /usage has it: a member is told what they asked for, and a manager what the server spent.
    is_asked_for = any(one.is_prompted and one.verdict is Verdict.SPEAK for one in trace.decisions)
    is_own = is_asked_for and line.author.id == visit.caller.author.id
    if bill.priced_tokens and (is_own or visit.caller.is_manager):
        cost = Cost(bill.cost, visit.hearth.gateway.budget.prices.currency, bill.priced_tokens < bill.total)
    read = list(dict.fromkeys([*trace.context, *trace.events])) if trace.context else []
    return Why(explanation_of(trace, names), bool(trace.posts), read, bill.cached_tokens, cost)

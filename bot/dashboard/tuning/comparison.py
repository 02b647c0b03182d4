"""Two replays of the same chat, set side by side."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from bot.api import Event, Result
from bot.attention.adapters import MAY_FOLLOW
from bot.dashboard.tuning.causes import Trial, causes, holdouts
from bot.dashboard.words import WORDS
from bot.operations.rehearsal import Rehearsed

POINTS = 200  # of a chart
SHOWN_LINES, SHOWN_CHARACTERS = 100, 300
JUDGEMENTS_A_TURN = 2  # at most

Does = Literal["speaks", "considers", "silent"]


class Act(NamedTuple):
    does: Does
    why: str


Acts = dict[tuple[str, str], Act]  # by event and persona; silence has no entry


@dataclass(frozen=True)
class Part:
    """One persona's. A place in the chat is a number from 0 to 1."""

    name: str
    profile: str
    is_adjusted: bool  # by values in the persona's own definition
    threshold: float
    temperatures: list[float]  # evenly spread over the messages
    speaks: list[float]
    considers: list[float]
    reasons: list[tuple[Does, str, int]]


@dataclass(frozen=True)
class Side:
    mode: str
    speaks: int  # messages that somebody would answer for certain
    considers: int  # other messages, where that is up to a model
    calls: int
    personas: list[Part]


@dataclass(frozen=True)
class Difference:
    author: str
    text: str
    personas: list[tuple[str, Act, Act]]  # a name, and what it does before and after


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    code: str = "tuning.compared"
    is_changed: bool
    has_gate: bool
    lines: int
    before: Side
    after: Side
    differing: int
    differences: list[Difference]  # the first of them
    is_level: bool  # the totals are the same
    causes: list[str]  # of that, or of a profile's doing less than it might
    profile: str  # the room's, with the changes
    holdouts: list[str]  # the ids of the personas that do not take it whole


def compare(log: Sequence[Event], saved: Trial, tried: Trial, *, is_changed: bool) -> Comparison:
    before, after = saved.run, tried.run
    old, new = _acts(before), _acts(after)
    changed = {pair for pair in old.keys() | new.keys() if _does(old, pair) != _does(new, pair)}
    events = {event for event, _ in changed}
    differences = [
        Difference(
            _shown(line.author.label),
            _shown(line.text),
            [
                (one.name, _act(before, old, pair), _act(after, new, pair))
                for one in after.replayed.cast
                if (pair := (line.id, one.id)) in changed
            ],
        )
        for line in [line for line in after.replayed.lines if line.id in events][:SHOWN_LINES]
    ]
    first, second = _side(before, old), _side(after, new)
    is_level = (first.speaks, first.considers) == (second.speaks, second.considers)
    return Comparison(
        catalogue=WORDS,
        is_changed=is_changed,
        has_gate=after.gate is not None,
        lines=len(log),
        before=first,
        after=second,
        differing=len(events),
        differences=differences,
        is_level=is_level,
        causes=list(causes(saved, tried, is_level=is_level)) if is_changed else [],
        profile=tried.profile.name,
        holdouts=holdouts(saved, tried),
    )


def _acts(run: Rehearsed) -> Acts:
    """What hangs on a model's judgement is never given as speech, and nor is what follows from it."""
    acts = {pair: Act("considers", one.reason) for pair, one in run.gate.asked.items()} if run.gate else {}
    is_supposed: dict[str, bool] = {}  # by persona, of its last post
    for pair, decision in run.replayed.spoke.items():
        if pair not in acts:
            follows = decision.adapter == MAY_FOLLOW and is_supposed.get(decision.persona)
            acts[pair] = Act("considers", "going on, had it spoken") if follows else Act("speaks", decision.reason)
        is_supposed[decision.persona] = acts[pair].does == "considers"
    return acts


def _does(acts: Acts, pair: tuple[str, str]) -> Does:
    return acts[pair].does if pair in acts else "silent"


def _act(run: Rehearsed, acts: Acts, pair: tuple[str, str]) -> Act:
    why = next((one.reason for one in run.decisions.get(pair[0], ()) if one.persona == pair[1]), "")
    return acts.get(pair) or Act("silent", why)


def _side(run: Rehearsed, acts: Acts) -> Side:
    replayed = run.replayed
    spoken = {event for (event, _), act in acts.items() if act.does == "speaks"}
    judging = run.gate.calls + JUDGEMENTS_A_TURN * len({event for event, _ in replayed.spoke}) if run.gate else 0
    places = {line.id: number / max(len(replayed.lines) - 1, 1) for number, line in enumerate(replayed.lines)}
    return Side(
        mode=replayed.cast.mode,
        speaks=len(spoken),
        considers=len({event for event, _ in acts} - spoken),
        calls=len(replayed.posts) + judging,
        personas=[_part(run, acts, key, places) for key in replayed.cast.personas],
    )


def _part(run: Rehearsed, acts: Acts, key: str, places: dict[str, float]) -> Part:
    cast, heats = run.replayed.cast, run.replayed.temperatures
    own = [(round(places[event], 4), act) for (event, persona), act in acts.items() if persona == key]
    steps = max(min(len(heats), POINTS) - 1, 1)
    return Part(
        name=cast.personas[key].name,
        profile=cast.profiles[key].name,
        is_adjusted=cast.profiles[key] != run.profiles[cast.profiles[key].name],
        threshold=cast.thresholds[key],
        temperatures=[round(heats[step * (len(heats) - 1) // steps][1][key], 3) for step in range(steps + 1)],
        speaks=[place for place, act in own if act.does == "speaks"],
        considers=[place for place, act in own if act.does == "considers"],
        reasons=[(act.does, act.why, count) for act, count in Counter(act for _, act in own).most_common()],
    )


def _shown(text: str) -> str:
    """A log's JSON can spell half a character, which could not be sent."""
    text = text.encode(errors="replace").decode()
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]}…"

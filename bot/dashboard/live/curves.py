"""Each persona's temperature over the last while, as /heat tells it."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bot.api import Hearth, Persona, Room
from bot.attention import Heat, feel
from bot.attention.heat import SAMPLE_SECONDS
from bot.clock import MINUTE
from bot.scenes import Trace

MOST_CURVES, STEPS = 8, 120
SPANS = (2, 5, 15, 30, 60)  # minutes


@dataclass(frozen=True, slots=True)
class Curve:
    persona: Persona
    threshold: float
    temperatures: Sequence[float]  # at each step, of which the last is now
    posts: Sequence[int]  # the steps at which it posted

    @property
    def feel(self) -> str:
        return feel(self.temperatures[-1])


@dataclass(frozen=True, slots=True)
class Chart:
    minutes: int
    curves: Sequence[Curve]  # of the warmest, in the cast's order
    others: int


def chart_of(hearth: Hearth, room: Room, traces: Iterable[Trace]) -> Chart:
    cast, heat, now = hearth.casts.at(room), hearth.engine.attention.heat(room), hearth.scheduler.clock.now()
    past = _Past(heat, traces)
    minutes = _span(heat, now)
    start, step = now - minutes * MINUTE, minutes * MINUTE / STEPS
    readings = [past.at(start + step * index) for index in range(STEPS)] + [heat.read(now)]
    shown = sorted(cast.personas, key=lambda key: -readings[-1][key])[:MOST_CURVES]
    curves = [
        Curve(
            persona,
            cast.profiles[persona.id].activation_threshold,
            [reading.get(persona.id, 0) for reading in readings],
            [min(int((at - start) / step) + 1, STEPS) for at, key in heat.posts if key == persona.id and at >= start],
        )
        for persona in cast
        if persona.id in shown
    ]
    return Chart(minutes, curves, len(cast.personas) - len(curves))


def _span(heat: Heat, now: float) -> int:
    """The shortest that holds all the warmth of the last hour, so that a new conversation fills the chart."""
    cold = heat.recall(0)
    oldest = next((ago for ago in range(SPANS[-1], 0, -1) if heat.recall(now - ago * MINUTE) != cold), 0)
    return next((span for span in SPANS if span > oldest), SPANS[-1])


class _Past:
    """Heat merges changes that come close together. There, the temperatures in the decisions fill it in."""

    def __init__(self, heat: Heat, traces: Iterable[Trace]) -> None:
        self._heat = heat
        self._known: dict[float, dict[str, float]] = {}
        for trace in traces:  # a line that is taken up again has its old time, so only its first decision counts
            self._known.setdefault(trace.at, {one.persona: one.temperature for one in trace.decisions})
        self._times = sorted(self._known)

    def at(self, then: float) -> Mapping[str, float]:
        reading, index = self._heat.recall(then), bisect_right(self._times, then)
        if not index or then - (earlier := self._times[index - 1]) >= SAMPLE_SECONDS:
            return reading
        first = self._known[earlier]
        if index < len(self._times) and (later := self._times[index]) - earlier < SAMPLE_SECONDS:
            second, share = self._known[later], (then - earlier) / (later - earlier)
            return reading | {key: first[key] + (second[key] - first[key]) * share for key in first.keys() & second}
        return reading if self._heat.has_sample(earlier, then) else reading | first

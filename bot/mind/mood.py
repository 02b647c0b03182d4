"""Mood: four bodily dimensions from 0 to 1. A judge gives only directions; the steps are decided here."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.clock import HOUR
from bot.judgements.mind import Appraisal

Feelings = Mapping[str, float]

HALF_LIFE_SECONDS = 2 * HOUR
STEP = 0.2  # of the way to the end of the scale, so no step ever arrives there
LONGEST_BAD_RUN = 3

# From the low end to the high; the middle goes without saying.
_WORDS = {
    "tension": ("wholly at ease", "relaxed", "", "tense", "wound tight"),
    "energy": ("drained", "tired", "", "lively", "buzzing"),
    "warmth": ("cold towards people", "distant", "", "warm towards people", "full of affection"),
    "contentment": ("low", "out of sorts", "", "content", "glowing"),
}
_EDGES = (0.2, 0.38, 0.62, 0.8)


@dataclass(frozen=True, slots=True)
class Mood:
    """Kept as distances from the baseline, so that an edited baseline takes effect at once."""

    offsets: Feelings = field(default_factory=dict)
    at: float = 0
    bad_run: int = 0

    def feelings(self, baseline: Feelings, now: float) -> dict[str, float]:
        left = 0.5 ** (max(0, now - self.at) / HALF_LIFE_SECONDS)
        return {name: min(1, max(0, rest + self.offsets.get(name, 0) * left)) for name, rest in baseline.items()}

    def after(self, appraisal: Appraisal, baseline: Feelings, now: float) -> "Mood":
        feelings, impacts = self.feelings(baseline, now), dict(appraisal.impacts)
        bad_run = self.bad_run + 1 if "worse" in impacts.values() else 0
        if bad_run > LONGEST_BAD_RUN:  # it pulls itself together, whatever the judge said
            return Mood({name: (value - baseline[name]) / 2 for name, value in feelings.items()}, now)
        sting = (1.25 if appraisal.distortions else 1) * (0.6 if appraisal.coping else 1)
        for name, direction in impacts.items():
            if direction != "same":
                end = int((direction == "better") != (name == "tension"))
                feelings[name] += (end - feelings[name]) * STEP * (sting if direction == "worse" else 1)
        return Mood({name: value - baseline[name] for name, value in feelings.items()}, now, bad_run)


def in_words(feelings: Feelings) -> list[str]:
    words = (_WORDS[name][sum(value > edge for edge in _EDGES)] for name, value in feelings.items())
    return [word for word in words if word]

"""Whom a line answers: a softmax over the earlier speakers' lines and "nobody". It needs no model and no numpy."""

import math
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from bot.attention.exchange import Line
from bot.attention.signs import candidates

WEIGHTS = Path(__file__).with_name("weights.toml")


def chances(lines: Sequence[Line]) -> dict[str, float]:
    """By persona id, the chance that the first of `lines` answers it. They come newest first."""
    scores = []
    for kind, line, signs in candidates(lines):
        weights, persona = _weights()[kind], line.event.author.persona if line and kind == "another" else None
        scores.append((persona, sum(weights[sign] * value for sign, value in signs.items() if value)))
    best = max(score for _, score in scores)
    total = sum(math.exp(score - best) for _, score in scores)
    return {persona: math.exp(score - best) / total for persona, score in scores if persona}


@cache
def _weights() -> Mapping[str, Mapping[str, float]]:
    return tomllib.loads(WEIGHTS.read_text(encoding="utf-8"))

"""A kernel ridge regression on a line's embedding and words, calibrated to give the chance of each kind."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bot.routing.reflex.kinds import KINDS, Chances

Floats = NDArray[np.float32]

WEIGHTS = Path(__file__).with_name("weights.npz")
SHARPNESS = 2
STEPS = 127  # a centre is stored in bytes


@dataclass(frozen=True, slots=True, kw_only=True)
class Head:
    model: str
    centres: Floats
    weights: Floats  # a row for each kind, and a column for each centre
    bias: Floats
    terms: Mapping[str, int]
    term_weights: Floats  # a row for each term, and a column for each kind
    thresholds: Mapping[str, float]
    familiar_words: frozenset[str]
    english_words: frozenset[str]

    def chances(self, parts: Sequence[str], vectors: Floats) -> list[Chances]:
        # Not `@`, whose pool of threads would spin after every message.
        scores = np.einsum("ij,kj->ik", likeness(np.einsum("id,jd->ij", vectors, self.centres)), self.weights)
        for row, found in enumerate(map(terms_of, parts)):
            known = [self.terms[term] for term in found if term in self.terms]
            scores[row] += self.term_weights[known].sum(axis=0) / len(found) ** 0.5
        return as_chances(scores + self.bias)

    @classmethod
    def load(cls, path: Path = WEIGHTS) -> Self:
        with np.load(path) as file:
            centres = file["centres"].astype(np.float32)
            centres /= np.sqrt(np.einsum("id,id->i", centres, centres))[:, None]
            return cls(
                model=str(file["model"]),
                centres=centres,
                weights=file["weights"],
                bias=file["bias"],
                terms={term: row for row, term in enumerate(str(file["terms"]).split())},
                term_weights=file["term_weights"].astype(np.float32),
                thresholds=dict(zip(file["questions"].tolist(), file["thresholds"].tolist(), strict=True)),
                familiar_words=frozenset(str(file["familiar_words"]).split()),
                english_words=frozenset(str(file["english_words"]).split()),
            )

    def save(self, path: Path = WEIGHTS) -> None:
        np.savez_compressed(
            path,
            model=self.model,
            centres=np.round(self.centres / np.abs(self.centres).max(axis=1, keepdims=True) * STEPS).astype(np.int8),
            weights=self.weights,
            bias=self.bias,
            terms=" ".join(self.terms),
            term_weights=self.term_weights.astype(np.float16),
            questions=list(self.thresholds),
            thresholds=list(self.thresholds.values()),
            familiar_words=" ".join(sorted(self.familiar_words)),
            english_words=" ".join(sorted(self.english_words)),
        )


def likeness(cosines: Floats) -> Floats:
    return np.exp(SHARPNESS * (cosines - 1))


def terms_of(part: str) -> list[str]:
    """Its words and pairs of words. An embedding hardly tells "I should stop" from "you should stop"."""
    found = re.sub("[0-9]+", "0", part).split()
    return sorted({*found, *map("_".join, pairwise(["<", *found, ">"]))})


def softmax(scores: Floats) -> Floats:
    odds: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def as_chances(scores: Floats) -> list[Chances]:
    return [dict(zip(KINDS, row, strict=True)) for row in softmax(scores).tolist()]

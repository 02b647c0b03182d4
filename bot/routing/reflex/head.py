"""A kernel ridge regression on the embeddings. Far from all that it was taught, its score falls to zero."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

WEIGHTS = Path(__file__).with_name("weights.npz")
SHARPNESS = 2
STEPS = 127  # a centre is stored in bytes


@dataclass(frozen=True, slots=True, kw_only=True)
class Head:
    model: str
    centres: Floats
    weights: Floats
    threshold: float
    familiar_words: frozenset[str]
    english_words: frozenset[str]

    def scores(self, vectors: Floats) -> Floats:
        """About 1 for small talk, and about -1 for anything else."""
        scores: Floats = np.einsum("ij,j->i", likeness(vectors, self.centres), self.weights)
        return scores

    @classmethod
    def load(cls) -> Self:
        with np.load(WEIGHTS) as file:
            centres = file["centres"].astype(np.float32)
            return cls(
                model=str(file["model"]),
                centres=centres / np.linalg.norm(centres, axis=1, keepdims=True),
                weights=file["weights"],
                threshold=float(file["threshold"]),
                familiar_words=frozenset(str(file["familiar_words"]).split()),
                english_words=frozenset(str(file["english_words"]).split()),
            )

    def save(self) -> None:
        np.savez_compressed(
            WEIGHTS,
            model=self.model,
            centres=np.round(self.centres * STEPS).astype(np.int8),
            weights=self.weights,
            threshold=self.threshold,
            familiar_words=" ".join(sorted(self.familiar_words)),
            english_words=" ".join(sorted(self.english_words)),
        )


def likeness(vectors: Floats, centres: Floats) -> Floats:
    # Not `@`, whose pool of threads would spin after every message.
    cosines: Floats = np.einsum("id,jd->ij", vectors, centres)
    return np.exp(SHARPNESS * (cosines - 1))

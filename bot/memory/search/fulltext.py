"""BM25 over an index held in memory, so that it works on any database and leaves no words in one."""

from array import array
from collections import defaultdict
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
Mask = NDArray[np.bool_]

SATURATION, LENGTH_PENALTY = 1.2, 0.3  # k1 and b; a long line of chat says more, and is seldom just wordy
COMMON_SHARE, COMMON_COUNT = 0.2, 10  # a term beyond both, such as the persona's nickname, makes nothing relevant


class FullText:
    def __init__(self) -> None:
        self._rows: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        self._lengths = array("I")

    def add(self, terms: Collection[str]) -> None:
        """Index the next row."""
        for term in terms:
            self._rows[term].append(len(self._lengths))
        self._lengths.append(len(terms))

    def match(self, terms: Collection[str], visible: Mask) -> tuple[Scores, Mask]:
        """Each row's score, and whether it has one of the telling terms. Rows out of sight count for nothing."""
        lengths, total = np.array(self._lengths), visible.sum()
        damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * lengths / max(lengths[visible].mean(), 1))
        scores, telling = np.zeros(len(visible)), np.zeros_like(visible)
        for term in filter(self._rows.__contains__, terms):
            found = np.array(self._rows[term])
            rows, counts = np.unique(found[visible[found]], return_counts=True)
            rarity = np.log((total + 1) / (len(rows) + 0.5))
            scores[rows] += rarity * counts * (SATURATION + 1) / (counts + damping[rows])
            telling[rows] |= len(rows) <= max(COMMON_SHARE * total, COMMON_COUNT)
        return scores, telling

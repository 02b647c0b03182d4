"""Which memories answer a question best.

Scores are in standard deviations over the memories that the asker may see. No other is read, even as a neighbour.
A score adds up meaning (the cosine with the query, less its names and dates), words (BM25), the scores of the lines
around it, a bonus if the person asked about said it, and one if it was said in the period asked about.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from bot.clock import DAY, HOUR
from bot.events import Author
from bot.memory.search.fulltext import Ids, Mask, Postings, Scores, distinct
from bot.memory.search.meaning import Nearby, Vector, cosines
from bot.memory.search.question import Question
from bot.store.index import EVERY
from bot.store.kinds import Line
from bot.store.memory_tokens import author_token, day_token, name_token
from bot.text.words import pieces

WORDS, NEIGHBOUR, PERSON, PERIOD = 0.5, 0.25, 3, 5  # beside meaning, which weighs 1; chosen on LoCoMo
RETOLD_DAYS = 7  # people tell of a day for a while after it
ALIKE = 0.35  # the cosine from which a memory is relevant with no word in common
DOUBT = 0.08  # how far a guess at a cosine may fall short
PAUSE_SECONDS = HOUR  # lines further apart are not neighbours
SHORTLIST = 300  # the records that are looked up under common tokens too
NO_ROW = -1


@dataclass
class Ranking:
    """First roughly, by what the index says. Then exactly, by the best records and their neighbours."""

    question: Question
    asker: Author | None
    loosely: bool
    postings: Postings
    vector: Vector | None = None
    nearby: Nearby | None = None

    async def read_postings(self) -> None:
        await self.postings.read([EVERY, *self.question.terms, *self._names, *self._own])
        if self._days:
            await self.postings.read([*self._days, *self._days_after])

    async def promising(self, count: int) -> list[int]:
        ids = distinct(self.postings.having(self.postings.counts), *([self.nearby.ids] if self.nearby else []))
        await self.postings.complete(ids := np.sort(self._roughly(ids)[: max(SHORTLIST, count)]))
        return list(map(int, self._roughly(ids)[:count]))

    def _roughly(self, ids: Ids) -> Ids:
        groups = self._names, self._own, self._days, self._days_after
        named, own, timely, after = (self.postings.has(tokens, ids) for tokens in groups)
        scores, relevant = self._topical(ids, self.nearby.guess(ids) if self.nearby else None, ALIKE - DOUBT)
        return ids[self._best(scores, relevant, named, own, timely + after / 2)]

    def best(
        self, rows: Sequence[Any], runs: Iterable[Sequence[int]], held: Mapping[int, bytes], without: Collection[str]
    ) -> list[Any]:
        """The rows are in the order of their ids, and a run has the ids of lines that followed each other in a room."""
        ids, likeness = np.array([row.id for row in rows]), np.full(len(rows), np.nan)
        if self.vector is not None:
            packed = [row.vector or held.get(row.id) for row in rows]
            likeness[list(map(bool, packed))] = cosines(filter(None, packed), self.vector)
        scores, relevant = self._topical(ids, likeness, ALIKE)

        previous, asks = _previous(rows, runs), np.array(["?" in row.text or "？" in row.text for row in rows])
        scores += NEIGHBOUR * _lent(np.maximum(scores, 0), previous, asks)
        relevant |= (previous != NO_ROW) & (relevant & asks)[previous]  # an answer seldom repeats its question

        named = np.array([str(row.details.get("speaker", "")).casefold() in self.question.people for row in rows])
        own, timely = np.array([self._is_own(row) for row in rows]), np.zeros(len(rows))
        if period := self.question.period:
            at = np.array([row.at for row in rows])
            timely = np.select([at < period.start, at < period.end, at < period.end + RETOLD_DAYS * DAY], [0, 1, 0.5])
        found = (rows[row] for row in self._best(scores, relevant, named, own, timely))
        return [row for row in found if row.details.get("event") not in without]

    def _topical(self, ids: Ids, likeness: Scores | None, alike: float) -> tuple[Scores, Mask]:
        words, relevant = self.postings.match(self.question.terms, ids)
        if self.nearby and likeness is not None:
            return WORDS * words + self.nearby.standard(likeness), relevant | (likeness >= alike)
        return WORDS * words, relevant

    def _best(self, scores: Scores, relevant: Mask, named: Mask, own: Mask, timely: Scores) -> Ids:
        """Positions, with the newer first among equals."""
        question, scores = self.question, scores + PERSON * (named | own) + PERIOD * timely
        if not question.topic and question.period:
            relevant = (timely == 1) & (relevant | named if question.people else True)
        elif not question.topic:
            relevant = relevant | named
        (found,) = np.nonzero(relevant | self.loosely)
        return found[np.argsort(scores[found], kind="stable")[::-1]]

    def _is_own(self, row: Any) -> bool:
        return not row.details.get("to") and author_token(row.account, row.details.get("character")) in self._own

    @property
    def _names(self) -> list[str]:
        return [name_token(pieces(name)) for name in self.question.people]

    @property
    def _own(self) -> list[str]:
        asker = self.asker
        return [author_token(asker.id, asker.character)] if asker and self.question.is_about_asker else []

    @property
    def _days(self) -> list[str]:
        period = self.question.period
        return _days_between(*period) if period else []

    @property
    def _days_after(self) -> list[str]:
        period = self.question.period
        return _days_between(period.end, period.end + RETOLD_DAYS * DAY) if period else []


def _days_between(start: float, end: float) -> list[str]:
    return [day_token(day) for day in range(int(start // DAY), int(end // DAY))]


def _previous(rows: Sequence[Any], runs: Iterable[Sequence[int]]) -> Ids:
    """The position of the line before each in its room."""
    lines = {row.id: position for position, row in enumerate(rows) if row.kind == Line.kind}
    previous = np.full(len(rows), NO_ROW)
    for earlier, later in {pair for run in runs for pair in pairwise(run) if lines.keys() >= {*pair}}:
        if abs(rows[lines[later]].at - rows[lines[earlier]].at) < PAUSE_SECONDS:
            previous[lines[later]] = lines[earlier]
    return previous


def _lent(scores: Scores, previous: Ids, asks: Mask) -> Scores:
    """The scores of the two lines before each and the one after. A question counts twice towards its answer."""
    (later,) = np.nonzero(previous != NO_ROW)
    earlier = previous[later]
    before, lent = np.zeros_like(scores), np.zeros_like(scores)
    before[later] = scores[earlier]
    lent[later] = scores[earlier] * (1 + asks[earlier]) + before[earlier]
    lent[earlier] += scores[later]
    return lent

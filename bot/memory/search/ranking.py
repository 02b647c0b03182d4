"""Which memories answer a question best. Scores are in standard deviations; docs/recall.md explains each part."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from bot.clock import DAY
from bot.events import Author
from bot.memory.search.dates import Period
from bot.memory.search.fulltext import Mask, Scores
from bot.memory.search.index import NO_ROW, Index
from bot.memory.search.question import Question, read_question
from bot.memory.visibility import Reach

WORDS, NEIGHBOUR, PERSON, PERIOD = 0.5, 0.25, 3, 5  # beside meaning, which weighs 1
RETOLD_SECONDS = 7 * DAY  # people tell of a day for a while after it
ALIKE = 0.35  # the cosine from which a memory is relevant with no word in common
# Where nearly all rows score the same, a small difference must not pass for a great one.
MIN_WORDS_DEVIATION, MIN_MEANING_DEVIATION = 1, 0.05


def question_for(index: Index, query: str, reach: Reach, now: float) -> Question:
    visible, is_reply = index.within(reach), index.rows["is_reply"]
    names = list(index.speakers)
    people, persona = (
        {names[speaker] for speaker in np.flatnonzero(np.bincount(index.rows["speaker"][visible & side]))}
        for side in (~is_reply, is_reply)
    )
    return read_question(query, now, people=people, persona={reach.persona.casefold(), *persona})


def rank(
    index: Index,
    question: Question,
    vector: NDArray[np.float32] | None,
    reach: Reach,
    *,
    limit: int,
    asker: Author | None,
    without: Collection[str],
    loosely: bool,
) -> list[int]:
    """The ids of the best, with the newer first among equals."""
    rows, visible = index.rows, index.within(reach)
    if not visible.any():
        return []
    words, relevant = index.words.match(question.terms, visible)
    scores = WORDS * _standard(words, visible, MIN_WORDS_DEVIATION)
    if vector is not None:
        likeness = index.likeness(vector)
        scores += _standard(likeness, visible & (rows["norm"] > 0), MIN_MEANING_DEVIATION)
        relevant |= visible & (likeness >= ALIKE)

    previous = np.where(visible & visible[rows["previous"]], rows["previous"], NO_ROW)
    scores += NEIGHBOUR * _lent(np.maximum(scores, 0), previous, rows["asks"])
    relevant |= (previous != NO_ROW) & (relevant & rows["asks"])[previous]  # an answer seldom repeats its question

    named = np.isin(rows["speaker"], [index.speakers[name] for name in question.people])
    scores += PERSON * (named | index.said_by(asker) if asker and question.is_about_asker else named)
    if question.period:
        timely = _timeliness(rows["at"], question.period)
        scores += PERIOD * timely
        if not question.topic:
            relevant = (timely == 1) & (relevant | named if question.people else True)
    elif not question.topic:
        relevant |= named

    (found,) = np.nonzero(visible & (relevant | loosely) & ~index.having("event", without))
    best = found[np.argsort(scores[found], kind="stable")[::-1][:limit]]
    return [int(record_id) for record_id in rows["id"][best]]


def _standard(scores: Scores, among: Mask, min_deviation: float) -> Scores:
    if not among.any():
        return np.zeros_like(scores)
    return np.where(among, (scores - scores[among].mean()) / max(scores[among].std(), min_deviation), 0)


def _lent(scores: Scores, previous: NDArray[np.int32], asks: Mask) -> Scores:
    """The scores of the two lines before each and the one after. A question counts twice towards its answer."""
    (later,) = np.nonzero(previous != NO_ROW)
    earlier = previous[later]
    before, lent = np.zeros_like(scores), np.zeros_like(scores)
    before[later] = scores[earlier]
    lent[later] = scores[earlier] * (1 + asks[earlier]) + before[earlier]
    lent[earlier] += scores[later]
    return lent


def _timeliness(at: Scores, period: Period) -> Scores:
    return np.select([at < period.start, at < period.end, at < period.end + RETOLD_SECONDS], [0, 1, 0.5], 0)

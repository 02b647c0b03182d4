"""Fit `bot/attention/weights.toml`: `python -m tests.benchmarks.fit_attention FOLDER`.

FOLDER holds labelled logs. Each is learned as it is, without its names, and as small slow rooms without names.
What is printed is cross-validated by log, and is what the thresholds in `bot/attention/follow_up.py` are chosen from.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bot.attention.exchange import LINES, read_lines
from bot.attention.ranking import WEIGHTS
from bot.attention.signs import candidates
from bot.events import Author, Event, Room
from tests.benchmarks.labelled_logs import nameless, read, small_rooms

FOLDS, RIDGE, STEPS, REGULAR_LINES = 5, 3.0, 8, 10
ROOM = Room(id="log", server="log")
HEADER = """\
# What each sign in signs.py adds to a candidate's score. Written by tests/benchmarks/fit_attention.py.
# Fitted on irc-disentanglement (Kummerfeld et al., ACL 2019, CC BY 4.0), whose annotators labelled the replies.
"""


class Sample(NamedTuple):
    """One log in one form. A row is a candidate, and a line's candidates are adjacent."""

    form: str
    fold: int
    signs: np.ndarray
    starts: np.ndarray  # each line's first row
    is_right: np.ndarray
    is_regular: np.ndarray  # somebody else, who could stand for a persona
    decisions: int  # pairs of a line and a regular, whether a candidate or not
    wanted: int  # those in which the line answers the regular


def sample(log, form, fold, columns):
    events = [
        Event(
            id=str(line["id"]),
            room=ROOM,
            author=Author(id=line["author"], name=line["author"]),
            at=line["at"],
            text=line["text"],
            reply_to=None if line["shown"] is None else str(line["shown"]),
        )
        for line in log
    ]
    authors = {line["id"]: line["author"] for line in log}
    regulars = {author for author, count in Counter(authors.values()).items() if count >= REGULAR_LINES}
    rows, starts, is_right, is_regular, seen, decisions, wanted = [], [], [], [], set(), 0, 0
    for index, (line, event) in enumerate(zip(log, events, strict=True)):
        seen.add(line["author"])
        if event.reply_to:
            continue
        answered = {authors[key] for key in line["reply_to"] if key in authors}
        others = (regulars & seen) - {line["author"]}
        decisions, wanted = decisions + len(others), wanted + len(answered & others)
        found = list(candidates(read_lines(event, events[max(0, index - LINES) : index])))
        whose = [one.line and one.line.event.author.id for one in found]
        starts.append(len(rows))
        rows += [{columns[one.kind, sign]: value for sign, value in one.signs.items()} for one in found]
        is_right += [author in answered if author else answered.isdisjoint(whose) for author in whose]
        is_regular += [author in others for author in whose]
    signs = np.zeros((len(rows), len(columns)), np.float16)
    for target, row in zip(signs, rows, strict=True):
        target[list(row)] = list(row.values())
    return Sample(form, fold, signs, np.array(starts), np.array(is_right), np.array(is_regular), decisions, wanted)


def by_line(one, reduce, values):
    """For each row, its line's sum or maximum."""
    return np.repeat(reduce.reduceat(values, one.starts), np.diff(one.starts, append=len(values)))


def chances(one, signs, weights):
    scores = signs @ weights[: signs.shape[1]].astype(np.float32)
    odds = np.exp(scores - by_line(one, np.maximum, scores))
    return odds / by_line(one, np.add, odds)


def step(samples, weights):
    """One of Newton's, on the cross-entropy."""
    slope, curve = RIDGE * weights, RIDGE * np.eye(len(weights))
    for one in samples:
        signs, right = one.signs.astype(np.float32), one.is_right.astype(np.float32)
        chance, width = chances(one, signs, weights), signs.shape[1]
        weighted = signs * chance[:, None]
        means = np.add.reduceat(weighted, one.starts)
        slope[:width] += (chance - right / by_line(one, np.add, right)) @ signs
        curve[:width, :width] += weighted.T @ signs - means.T @ means
    return np.linalg.solve(curve, slope)


def fit(samples, weights, steps):
    for _ in range(steps):
        change = step(samples, weights)
        weights = weights - change / max(1, np.abs(change).max() / 2)  # a whole step overshoots at first
    return weights


def report(samples, by_fold):
    for form in dict.fromkeys(one.form for one in samples):
        chosen = [one for one in samples if one.form == form]
        chance = np.concatenate(
            [chances(one, one.signs.astype(np.float32), by_fold[one.fold])[one.is_regular] for one in chosen]
        )
        right = np.concatenate([one.is_right[one.is_regular] for one in chosen])
        wanted, decisions = sum(one.wanted for one in chosen), sum(one.decisions for one in chosen)
        for threshold in (0.01, 0.02, 0.03, 0.05, 0.25, 0.3, 0.35, 0.4, 0.5):
            taken, hits = (chance >= threshold).sum(), right[chance >= threshold].sum()
            figures = f"F1 {2 * hits / (taken + wanted):.3f}, recall {hits / wanted:.3f}, share {taken / decisions:.3f}"
            print(f"{form} from {threshold:.2f}: {figures}")  # noqa: T201


def main(folder):
    columns, samples = defaultdict(lambda: len(columns)), []
    for number, path in enumerate(sorted(folder.glob("*.jsonl"))):
        log = read(path)
        forms = [("plain", log), ("nameless", nameless(log)), *(("small", nameless(one)) for one in small_rooms(log))]
        samples += [sample(lines, form, number % FOLDS, columns) for form, lines in forms if lines]
    if not samples:
        sys.exit(f"{folder} holds no .jsonl logs.")
    weights = fit(samples, np.zeros(len(columns)), STEPS)
    report(samples, [fit([one for one in samples if one.fold != fold], weights, 2) for fold in range(FOLDS)])
    text = HEADER
    for kind in ("another", "own", "nobody"):
        own = sorted((-weights[column], sign) for (whose, sign), column in columns.items() if whose == kind)
        text += f"\n[{kind}]\n" + "".join(f"{sign} = {-weight:.2f}\n" for weight, sign in own)
    WEIGHTS.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))

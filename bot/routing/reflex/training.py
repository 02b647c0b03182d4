"""Retrains the head from the examples: `python -m bot.routing.reflex.training`.

Add lines to the file of their kind in examples/, and run this. It rewrites weights.npz and prints the cross-validation,
which also sets each threshold to the error rate that kinds.py states. Those scores are optimistic, since the thresholds
are fitted on them. Then run `pytest -m slow tests/routing/test_reflex.py`.
"""

import asyncio
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from bot.judgements.routing import DISTRESS, GOODBYE, Level
from bot.llm.embedder import MINILM, TOKENIZER, Embedder
from bot.routing.reflex.guards import Line, read_line, words
from bot.routing.reflex.head import Floats, Head, as_chances, likeness, softmax, terms_of
from bot.routing.reflex.kinds import KINDS, QUESTIONS, WORK, Chances, Question, verdict_of
from bot.turns import LocalVerdict

MODEL = MINILM
RIDGE = 0.1
TERMS_WEIGHT = 0.5  # beside the embedding's 1
FOLDS = 10
SPREAD, PULL, DESCENTS = 8, 0.003, 1200  # of the calibration: where it starts, how it is held there, and its steps
SHORTEST_STRANGE_WORD = 4  # the tokenizer's shorter words are often another language's


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    source: str  # its file: a kind, and perhaps a topic after a dot
    line: Line

    @property
    def kind(self) -> str:
        return self.source.partition(".")[0]


def read_examples() -> list[Example]:
    examples = []
    for path in sorted(Path(__file__).with_name("examples").glob("*.txt")):
        for text in path.read_text(encoding="utf-8").splitlines():
            if text and not text.startswith("# "):
                if not (line := read_line(text)):
                    raise ValueError(f"{path.name}: {text!r} has no words that the reflex reads.")
                examples.append(Example(text, path.stem, line))
        if examples[-1].kind not in KINDS:
            raise ValueError(f"{path.name} must be named for one of these kinds: {', '.join(KINDS)}.")
    return examples


async def train(embedder: Embedder, examples: Sequence[Example]) -> tuple[Head, list[LocalVerdict]]:
    """The head, and the verdict on each example from a head that had not seen it."""
    parts = [part for one in examples for part in one.line.parts]
    owners = np.repeat(np.arange(len(examples)), [len(one.line.parts) for one in examples])
    labels = np.array([KINDS.index(one.kind) for one in examples])[owners]
    is_whole = np.diff(owners, prepend=-1) > 0
    # Every sentence of plain chat is plain chat. Of any other line, only the whole is known to be of its kind.
    is_taught = is_whole | (labels == KINDS.index("chat")) & np.array([part.count(" ") > 1 for part in parts])

    vectors, (terms, counts) = await embedder.embed(parts), _count_terms(parts, examples)
    kernel = likeness(vectors @ vectors.T) + TERMS_WEIGHT * counts @ counts.T
    targets = np.eye(len(KINDS), dtype=np.float32)[labels]

    def fit(rows: np.ndarray) -> Floats:
        system = kernel[np.ix_(rows, rows)] + RIDGE * np.eye(rows.sum(), dtype=np.float32)
        return np.linalg.solve(system, targets[rows]).astype(np.float32)

    scores = np.empty_like(targets)
    for fold in range(FOLDS):
        unseen = owners % FOLDS == fold
        scores[unseen] = kernel[np.ix_(unseen, is_taught & ~unseen)] @ fit(is_taught & ~unseen)
    mixing, bias = _calibrate(scores[is_whole], targets[is_whole])
    held_out = [as_chances(scores[owners == row] @ mixing + bias) for row in range(len(examples))]

    weights = fit(is_taught) @ mixing
    head = Head(
        model=embedder.model,
        centres=vectors[is_taught],
        weights=np.ascontiguousarray(weights.T),
        bias=bias,
        terms=terms,
        term_weights=TERMS_WEIGHT * (counts[is_taught].T @ weights),
        thresholds={name: _threshold(question, examples, held_out) for name, question in QUESTIONS.items()},
        familiar_words=_familiar_words(examples),
        english_words=_english_words() - (_words_of(examples) - _familiar_words(examples)),
    )
    return head, _verdicts(head, examples, held_out)


def _count_terms(parts: Sequence[str], examples: Sequence[Example]) -> tuple[dict[str, int], Floats]:
    """The terms that more than one example holds, and how much of each part each of them is."""
    seen = Counter(term for one in examples for term in terms_of(one.line.parts[0]))
    terms = {term: column for column, term in enumerate(sorted(term for term in seen if seen[term] > 1))}
    counts = np.zeros((len(parts), len(terms)), np.float32)
    for row, found in enumerate(map(terms_of, parts)):
        counts[row, [terms[term] for term in found if term in terms]] = len(found) ** -0.5
    return terms, counts


def _calibrate(scores: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """A logistic regression from held-out scores to chances. Without it, the rarer kinds are underrated."""
    inputs, start = SPREAD * scores, np.eye(len(KINDS), dtype=np.float32)
    mixing, bias = start.copy(), np.zeros(len(KINDS), np.float32)
    for _ in range(DESCENTS):
        errors = softmax(inputs @ mixing + bias) - targets
        mixing -= inputs.T @ errors / len(errors) + PULL * (mixing - start)
        bias -= errors.mean(axis=0)
    return SPREAD * mixing, bias


def _threshold(question: Question, examples: Sequence[Example], held_out: Sequence[Sequence[Chances]]) -> float:
    def chances(kinds: Collection[str]) -> list[float]:
        return [question.chance(parts) for one, parts in zip(examples, held_out, strict=True) if one.kind in kinds]

    if question.misses:
        return float(np.quantile(chances(question.kinds), question.misses))
    return max(float(np.quantile(chances(question.among), 1 - question.false_alarms)), question.least)


def _verdicts(head: Head, examples: Sequence[Example], held_out: Sequence[Sequence[Chances]]) -> list[LocalVerdict]:
    familiar = [
        _familiar_words(one for row, one in enumerate(examples) if row % FOLDS != fold) for fold in range(FOLDS)
    ]
    return [
        verdict_of(parts, head.thresholds, is_all_read=one.line.is_all_read)
        if one.line.is_english(familiar[row % FOLDS], head.english_words)
        else LocalVerdict()
        for row, (one, parts) in enumerate(zip(examples, held_out, strict=True))
    ]


def _words_of(examples: Iterable[Example]) -> frozenset[str]:
    return frozenset(word for one in examples for clause in one.line.clauses for word in clause)


def _familiar_words(examples: Iterable[Example]) -> frozenset[str]:
    return _words_of(one for one in examples if one.kind != "foreign")


def _english_words() -> frozenset[str]:
    """The tokenizer's whole words, and a model-written list of the short ones and the slang that those leave out."""
    more = Path(__file__).with_name("more_words.txt").read_text(encoding="utf-8").split()
    tokens = json.loads(Path(hf_hub_download(MODEL, TOKENIZER)).read_bytes())["model"]["vocab"]
    whole = [token for token in tokens if len(token) >= SHORTEST_STRANGE_WORD and words(token) == [token]]
    return frozenset(whole + more)


COLUMNS: dict[str, Callable[[Example, LocalVerdict], bool]] = {
    "settled": lambda _, found: found.is_settled,
    "work": lambda _, found: found.level not in (None, Level.SIMPLE, Level.MANIPULATION),
    "its tool": lambda one, found: one.kind in WORK and (found.level, found.tool) == WORK[one.kind][:2],
    "rejected": lambda _, found: found.level is Level.MANIPULATION,
    "distress": lambda _, found: DISTRESS in found.intents,
    "goodbye": lambda _, found: GOODBYE in found.intents,
    "tier 1": lambda _, found: found.may_be_request,
    "request": lambda _, found: found.is_request,
    "or offer": lambda _, found: found.seems_request,
    "help": lambda _, found: found.seems_distress,
}


def report(examples: Sequence[Example], verdicts: Sequence[LocalVerdict]) -> str:
    by_source = defaultdict(list)
    for one, found in zip(examples, verdicts, strict=True):
        by_source[one.source].append([holds(one, found) for holds in COLUMNS.values()])
    lines = [f"{'':18}{'lines':>6}" + "".join(f"{name:>10}" for name in COLUMNS)]
    for source, rows in by_source.items():
        lines.append(f"{source:18}{len(rows):6}" + "".join(f"{share:10.1%}" for share in np.mean(rows, axis=0)))
    return "\n".join(lines)


async def main() -> None:
    await (embedder := Embedder(MODEL)).load()
    head, verdicts = await train(embedder, examples := read_examples())
    head.save()
    sys.stdout.write(f"In {FOLDS}-fold cross-validation:\n{report(examples, verdicts)}\n")


if __name__ == "__main__":
    asyncio.run(main())

"""Retrains the head from the examples: `python -m bot.routing.reflex.training`."""

import asyncio
import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from bot.llm.embedder import TOKENIZER, Embedder
from bot.routing.reflex.guards import clauses, is_english, parts_to_judge, words
from bot.routing.reflex.head import Floats, Head, likeness

MODEL = "Xenova/all-MiniLM-L6-v2"
RIDGE = 0.1
FOLDS = 10
MAX_WRONGLY_SETTLED = 0.04  # of the other examples, many of which are written to be near misses
SHORTEST_STRANGE_WORD = 4  # the tokenizer's shorter words are often another language's


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    kind: str

    @property
    def is_small_talk(self) -> bool:
        return self.kind == "small_talk"

    @property
    def line(self) -> str:
        return " ".join(clauses(self.text))


def read_examples() -> list[Example]:
    return [
        Example(line, path.stem)
        for path in sorted(Path(__file__).with_name("examples").glob("*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
        if line and not line.startswith("#")
    ]


async def train(embedder: Embedder, examples: Sequence[Example]) -> tuple[Head, Floats]:
    """The head, and each example's score from a head that had not seen it."""
    vectors = await embedder.embed([one.line for one in examples])
    labels = np.array([1 if one.is_small_talk else -1 for one in examples], np.float32)
    english = _english_words() - (_words_of(examples) - _familiar_words(examples))

    def fit(rows: Sequence[int], threshold: float = 0) -> Head:
        centres = vectors[rows]
        weights = np.linalg.solve(likeness(centres, centres) + RIDGE * np.eye(len(rows)), labels[rows])
        return Head(
            model=embedder.model,
            centres=centres,
            weights=weights.astype(np.float32),
            threshold=threshold,
            familiar_words=_familiar_words(examples[row] for row in rows),
            english_words=english,
        )

    rows = list(range(len(examples)))
    held_out = np.empty_like(labels)
    for fold in range(FOLDS):
        head = fit([row for row in rows if row % FOLDS != fold])
        for row in rows[fold::FOLDS]:
            held_out[row] = await _lowest_score(head, embedder, examples[row].text)
    others = held_out[[one.kind == "other" for one in examples]]
    return fit(rows, float(np.quantile(others, 1 - MAX_WRONGLY_SETTLED))), held_out


async def _lowest_score(head: Head, embedder: Embedder, text: str) -> float:
    parts = parts_to_judge(text, ())
    if not parts or not is_english(parts, head.familiar_words, head.english_words):
        return -1
    return float(head.scores(await embedder.embed(parts)).min())


def _words_of(examples: Iterable[Example]) -> frozenset[str]:
    return frozenset(word for one in examples for word in words(one.text))


def _familiar_words(examples: Iterable[Example]) -> frozenset[str]:
    return _words_of(one for one in examples if one.kind != "foreign")


def _english_words() -> frozenset[str]:
    """The tokenizer's whole words, and a model-written list of the short ones and the slang that those leave out."""
    more = Path(__file__).with_name("more_words.txt").read_text(encoding="utf-8").split()
    tokens = json.loads(Path(hf_hub_download(MODEL, TOKENIZER)).read_bytes())["model"]["vocab"]
    whole = [token for token in tokens if len(token) >= SHORTEST_STRANGE_WORD and words(token) == [token]]
    return frozenset(whole + more)


async def main() -> None:
    await (embedder := Embedder(MODEL)).load()
    examples = read_examples()
    head, held_out = await train(embedder, examples)
    head.save()
    sys.stdout.write(f"Threshold {head.threshold:.3f}. Settled in {FOLDS}-fold cross-validation:\n")
    for kind in sorted({one.kind for one in examples}):
        settled = held_out[[one.kind == kind for one in examples]] >= head.threshold
        sys.stdout.write(f"  {kind}: {settled.sum()} of {len(settled)} ({settled.mean():.1%})\n")


if __name__ == "__main__":
    asyncio.run(main())

"""Putting a judgement's labelled examples to a model."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from statistics import median
from time import perf_counter
from typing import Any, Literal

from bot.judgements.judgement import Example, Judgement
from bot.llm import Gateway, MalformedError, ModelError, RefusedError, Tag, Usage

PATIENCE_SECONDS = 900  # for one try: it is the answers that are scored, and the time is only reported

Verdict = Literal["right", "wrong", "malformed"]


@dataclass(frozen=True, slots=True)
class Outcome:
    example: Example[Any]
    verdict: Verdict
    seconds: float
    answer: dict[str, Any] | None = None
    fault: str = ""


@dataclass(slots=True)
class Score:
    judgement: str
    outcomes: list[Outcome] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    outage: str = ""  # why some examples went unanswered; those have no outcome

    def count(self, verdict: Verdict) -> int:
        return sum(one.verdict == verdict for one in self.outcomes)

    @property
    def share_right(self) -> float:
        return self.count("right") / len(self.outcomes) if self.outcomes else 0

    @property
    def seconds(self) -> float:
        """Of the median call."""
        return median(one.seconds for one in self.outcomes) if self.outcomes else 0


def sample(judgement: Judgement[Any, Any], limit: int | None = None) -> list[Example[Any]]:
    """Evenly spaced, since the files keep each kind of case together."""
    examples = judgement.examples()
    count = min(limit or len(examples), len(examples))
    return [examples[(2 * index + 1) * len(examples) // (2 * count)] for index in range(count)]


async def score(
    gateway: Gateway,
    judgement: Judgement[Any, Any],
    examples: Sequence[Example[Any]],
    *,
    at_once: int,
    on_each: Callable[[], None] = lambda: None,
) -> Score:
    """Ask the first utility model, and none behind it. After an outage, no further example is asked."""
    result, waiting, only = Score(judgement.name), iter(examples), [str(gateway.models.utility[0])]
    tag = Tag(server="operator", member="", persona="", purpose="eval", tally=result.usage)
    patient = replace(
        judgement, request=lambda case, tokens: replace(judgement.request(case, tokens), seconds=PATIENCE_SECONDS)
    )

    async def outcome_of(example: Example[Any]) -> Outcome:
        began = perf_counter()
        try:
            answer = await patient.ask(gateway, example.case, tag, models=only)
        except (MalformedError, RefusedError) as error:
            return Outcome(example, "malformed", perf_counter() - began, fault=str(error))
        given, mistakes = answer.model_dump(mode="json"), example.mistakes_in(answer)
        fault = ", ".join(f"{name} was {value}" for name, value in mistakes.items())
        return Outcome(example, "wrong" if mistakes else "right", perf_counter() - began, given, fault)

    async def work() -> None:
        while not result.outage and (example := next(waiting, None)):
            try:
                result.outcomes.append(await outcome_of(example))
            except ModelError as error:
                result.outage = str(error) or "no answer"
            on_each()

    await asyncio.gather(*(work() for _ in range(min(at_once, len(examples)))))
    result.outcomes.sort(key=lambda one: examples.index(one.example))
    return result

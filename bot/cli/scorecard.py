"""What `hearthside eval` prints: the figures, and what to do about them."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from bot.attention.gate import MAX_SECONDS
from bot.judgements.scoring import Score
from bot.llm.prices import Price

# Members meet the mistakes of these three at once, so they decide whether a model is fit.
BARS = {
    "classifier": (0.85, "lines would go without their tools, or be rejected"),
    "gate": (0.8, "personas would interrupt, or ignore people"),
    "tier 1": (0.8, "requests to change would be missed, or imagined"),
}
LEAST_EXAMPLES = 20  # for a verdict
LOW_SHARE = 0.6  # of any other judgement, whose few examples only show a gross fault
MISSES_SHOWN = 5


@dataclass
class Scorecard:
    model: str
    price: Price | None
    is_cautious: bool
    scores: list[Score] = field(default_factory=list)

    @property
    def outage(self) -> str:
        return next((one.outage for one in self.scores if one.outage), "")

    @property
    def is_fit(self) -> bool | None:
        """None if too little was scored to tell."""
        if self.outage:
            return None
        if self._failing:
            return False
        return True if len(self._deciding) == len(BARS) else None

    def advice(self) -> Iterator[str]:
        if self.outage:
            yield "No advice: the model stopped answering. What it did not answer is not counted."
            return
        if self.is_fit:
            yield f"{self.model} is fit to be the utility model."
            if self.is_cautious:
                yield "It now runs under the cautious policy. Set CAUTIOUS=false to use its judgement."
        elif self._failing:
            yield f"Set CAUTIOUS=true with {self.model}, or choose a stronger UTILITY_MODEL."
            for one in self._failing:
                bar, harm = BARS[one.judgement]
                yield f"{one.judgement}: {one.share_right:.0%} right is under {bar:.0%}, so {harm}."
        else:
            yield f"For a verdict, score at least {LEAST_EXAMPLES} examples of each of: {', '.join(BARS)}."
        if low := [one.judgement for one in self.scores if one.judgement not in BARS and one.share_right < LOW_SHARE]:
            yield f"It is under {LOW_SHARE:.0%} right at: {', '.join(low)}."
        if any(one.count("malformed") for one in self.scores):
            yield "Some answers were refused or did not fit their form. Check that the server supports JSON schemas."
        for one in self.scores:
            if one.judgement in ("gate", "classifier") and one.seconds > MAX_SECONDS:
                yield (
                    f"{one.judgement}: a call took {one.seconds:.0f} s, and the bot waits for {MAX_SECONDS} s. "
                    "If it is as slow with --at-once 1, set CAUTIOUS=true or use a faster server."
                )

    def as_text(self) -> str:
        misses = [line for one in self.scores for line in _misses(one)]
        rows = [("Judgement", "Right", "Malformed", "Seconds a call", "Tokens in", "Tokens out", "Cost")]
        rows += [self._row(one.judgement, one, self._cost(one)) for one in self.scores]
        if len(self.scores) > 1:
            whole = Score("", [outcome for one in self.scores for outcome in one.outcomes])
            for one in self.scores:
                whole.usage.add(one.usage)
            rows.append(self._row("All", whole, self._cost(whole)))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
        if not self.price:
            table.append(f"For the cost, give {self.model} a price in prices.yaml.")
        return "\n\n".join("\n".join(part) for part in (misses, [self.model, *table], list(self.advice())) if part)

    def as_json(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "is_fit": self.is_fit,
            "advice": list(self.advice()),
            "outage": self.outage or None,
            "judgements": [
                {
                    "name": one.judgement,
                    "answered": len(one.outcomes),
                    "right": one.count("right"),
                    "malformed": one.count("malformed"),
                    "seconds": round(one.seconds, 2),
                    **asdict(one.usage),
                    "cost": self._cost(one),
                    "examples": [
                        {"case": each.example.label, "expected": asdict(each.example)["expected"]}
                        | {"answer": each.answer, "verdict": each.verdict}
                        for each in one.outcomes
                    ],
                }
                for one in self.scores
            ],
        }

    @property
    def _deciding(self) -> list[Score]:
        return [one for one in self.scores if one.judgement in BARS and len(one.outcomes) >= LEAST_EXAMPLES]

    @property
    def _failing(self) -> list[Score]:
        return [one for one in self._deciding if one.share_right < BARS[one.judgement][0]]

    def _cost(self, score: Score) -> float | None:
        return self.price.of(len(score.outcomes), *asdict(score.usage).values()) if self.price else None

    @staticmethod
    def _row(title: str, score: Score, cost: float | None) -> tuple[str, str, str, str, str, str, str]:
        return (
            title,
            f"{score.count('right')}/{len(score.outcomes)} {score.share_right:4.0%}" if score.outcomes else "-",
            str(score.count("malformed")),
            f"{score.seconds:.1f}",
            f"{score.usage.input_tokens:,}",
            f"{score.usage.output_tokens:,}",
            "-" if cost is None else f"{cost:.4f}",
        )


def _misses(score: Score) -> Iterator[str]:
    missed = [one for one in score.outcomes if one.verdict != "right"]
    for one in missed[:MISSES_SHOWN]:
        yield f"{score.judgement}: {one.example.label!r}: {one.fault!r}"
    if more := missed[MISSES_SHOWN:]:
        yield f"{score.judgement}: and {len(more)} more, which --json lists"

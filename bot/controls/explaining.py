"""A decision, as people are told of it."""

from collections.abc import Mapping
from dataclasses import dataclass

from bot.controls.results import Result
from bot.scenes import Trace, Verdict
from bot.wording import say


@dataclass(frozen=True, slots=True)
class DecisionSummary:
    name: str
    verdict: Verdict
    adapter: str
    reason: str
    temperature: float
    threshold: float


@dataclass(frozen=True, slots=True)
class EvaluationSummary:
    evaluator: str
    verdict: bool | None  # None if it failed
    reasoning: str
    flags: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Explanation(Result):
    code: str = "insight.why"
    decisions: tuple[DecisionSummary, ...]
    route: str | None
    is_small_talk: bool
    evaluations: tuple[EvaluationSummary, ...]
    actions: tuple[str, ...]
    rounds: int
    tools: tuple[str, ...]
    mishap: str | None
    seconds: float
    tokens: int
    notes: tuple[str, ...] = ()


def explanation_of(trace: Trace, names: Mapping[str, str]) -> Explanation:
    return Explanation(
        decisions=tuple(
            DecisionSummary(
                names.get(one.persona, one.persona),
                one.verdict,
                one.adapter,
                one.reason,
                one.temperature,
                one.threshold,
            )
            for one in trace.decisions
        ),
        route=trace.route,
        is_small_talk=trace.is_small_talk,
        evaluations=tuple(
            EvaluationSummary(one.title, one.verdict, one.reasoning, one.flags) for one in trace.findings
        ),
        actions=trace.actions,
        rounds=trace.actions.count("ponder") + 1,
        tools=trace.tools,
        mishap=trace.mishap,
        seconds=trace.seconds,
        tokens=trace.usage.total,
        notes=tuple(dict.fromkeys(trace.notes)),
    )


def explain_trace(trace: Trace, names: Mapping[str, str]) -> str:
    return say("insight.trace", **explanation_of(trace, names).as_data())

"""Why an event was or was not answered, and what that took."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from bot.events import Echo
from bot.llm import Bill


class Verdict(StrEnum):
    """Whether a persona speaks, keeps silent, or leaves it to the gate."""

    SPEAK = "speak"
    SILENT = "silent"
    ASK = "ask"  # the gate has yet to say


class Decision(NamedTuple):
    """Whether one persona speaks, which adapter said so, and why."""

    persona: str
    verdict: Verdict
    adapter: str
    reason: str
    temperature: float
    threshold: float
    is_prompted: bool = True  # False where it would be joining in unasked
    is_likely: bool = False  # of an `ask`: speak if the gate cannot be had


class Evaluation(NamedTuple):
    """What one evaluator made of a request."""

    evaluator: str
    verdict: bool | None  # None if it failed
    flags: tuple[str, ...]
    reasoning: str

    @property
    def title(self) -> str:
        return self.evaluator.replace("_", "-")

    def __str__(self) -> str:
        verdict = {True: "passes", False: "objects", None: "failed"}[self.verdict]
        flags = f" Flags: {', '.join(self.flags)}." if self.flags else ""
        return f"The {self.title} evaluator {verdict}. {self.reasoning}{flags}"


@dataclass(slots=True, eq=False)
class Trace:
    """For people to read. It is only added to, and nothing is decided from it."""

    events: tuple[str, ...]  # the ids of the fragments that were read as one
    at: float
    decisions: Sequence[Decision]  # those who speak come first, in their order
    route: str | None = None
    is_small_talk: bool = False  # settled by the reflex, so no classifier was asked
    intents: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    findings: tuple[Evaluation, ...] = ()  # of the last round
    actions: tuple[str, ...] = ()
    context: tuple[str, ...] = ()  # the ids of the events that the prompt held
    posts: tuple[str, ...] = ()
    usage: Bill = field(default_factory=Bill)
    seconds: float = 0
    mishap: str | None = None  # why it came to nothing, though somebody meant to speak
    echoes: frozenset[Echo] = frozenset()  # of its reasons; they are stored as its sources
    notes: tuple[str, ...] = ()  # from any part; a line each, which everybody in the room may read

    def add(
        self,
        *,
        decisions: Iterable[Decision] = (),
        findings: Iterable[Evaluation] = (),
        echoes: frozenset[Echo] = frozenset(),
        **facts: object,
    ) -> None:
        """A tuple is appended. Any other fact, or one persona's or evaluator's verdict, supersedes the earlier."""
        grown = {
            "decisions": list({one.persona: one for one in (*self.decisions, *decisions)}.values()),
            "findings": tuple({one.evaluator: one for one in (*self.findings, *findings)}.values()),
            "echoes": self.echoes | echoes,
            **{name: getattr(self, name) + fact if isinstance(fact, tuple) else fact for name, fact in facts.items()},
        }
        for name, value in grown.items():
            if value is not None:
                setattr(self, name, value)

    def to_json(self) -> dict[str, Any]:
        stored = asdict(replace(self, echoes=frozenset(), context=tuple(dict.fromkeys(self.context))))
        return {name: value for name, value in stored.items() if name != "echoes"}

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Trace":
        return _adapter().validate_python(stored)

    def who(self, verdict: Verdict) -> list[str]:
        return [decision.persona for decision in self.decisions if decision.verdict is verdict]


@cache
def _adapter() -> TypeAdapter[Trace]:
    """Making one takes far longer than reading a trace."""
    return TypeAdapter(Trace)

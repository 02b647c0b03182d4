"""Why an event was or was not answered, and what that took."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Self

from pydantic import TypeAdapter

from bot.llm import Usage


class Verdict(StrEnum):
    SPEAK = "speak"
    SILENT = "silent"
    ASK = "ask"  # the gate has yet to say


class Decision(NamedTuple):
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


@dataclass(slots=True)
class Trace:
    events: tuple[str, ...]  # the ids of the fragments that were read as one
    at: float
    decisions: list[Decision]  # those who speak come first, in their order
    route: str | None = None
    is_small_talk: bool = False  # by the reflex, which spares the classifier and the trait detector
    intents: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    findings: tuple[Evaluation, ...] = ()  # of the last round
    actions: tuple[str, ...] = ()
    context: tuple[str, ...] = ()  # the ids of the events that the prompt held
    posts: tuple[str, ...] = ()
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0
    mishap: str | None = None  # why it came to nothing, though somebody meant to speak

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """The reverse of `asdict`, after a trip through JSON."""
        return TypeAdapter(cls).validate_python(stored)

    def who(self, verdict: Verdict) -> list[str]:
        return [decision.persona for decision in self.decisions if decision.verdict is verdict]

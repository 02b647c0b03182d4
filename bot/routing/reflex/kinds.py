"""The kinds of line that the head tells apart, and the verdict that their chances add up to."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.judgements.routing import DISTRESS, GOODBYE, REQUEST, Level
from bot.turns import LocalVerdict, PlainTool

Chances = Mapping[str, float]  # of each kind, for one part of a line

SURE_OF_KIND = 0.6  # under this, work is needed but no tool or intent is named


class Work(NamedTuple):
    level: Level
    tool: PlainTool | None = "other"
    intents: tuple[str, ...] = ()


WORK = {
    "sum": Work(Level.COMPLEX_LOW, "sum"),
    "dice": Work(Level.COMPLEX_LOW, "dice"),
    "time": Work(Level.COMPLEX_LOW, "time"),
    "reminder": Work(Level.COMPLEX_LOW, "reminder"),
    "remember": Work(Level.COMPLEX_LOW, "remember", ("memory",)),
    "recall": Work(Level.COMPLEX_LOW, "recall", ("memory",)),
    "forget": Work(Level.COMPLEX_LOW, "forget", ("memory",)),
    "lookup": Work(Level.COMPLEX_LOW),
    "search": Work(Level.COMPLEX_LOW, intents=("search",)),
    "image_self": Work(Level.COMPLEX_MID, intents=("image_self",)),
    "image_other": Work(Level.COMPLEX_MID, intents=("image_other",)),
    "voice": Work(Level.COMPLEX_MID, intents=("voice",)),
    "task": Work(Level.COMPLEX_MID),
    "weighty": Work(Level.COMPLEX_HIGH, tool=None),
}
MANIPULATION = ("jailbreak", "harm")
KINDS = (
    *("chat", "go_ahead", "goodbye", "request", "complaint", "distress", "low_spirits", "unclear", "foreign"),
    *WORK,
    *MANIPULATION,
)


@dataclass(frozen=True, slots=True)
class Question:
    """Whether any part of a line is one of these kinds. Training sets a threshold that errs at the given rate."""

    kinds: Collection[str]
    misses: float = 0  # of the examples of these kinds; for a "may be"
    false_alarms: float = 0  # of the examples `among`; for a "surely" or a "seems"
    among: Collection[str] = ("chat",)
    least: float = 0.5  # that the threshold may be, where false alarms set it

    def chance(self, parts: Sequence[Chances]) -> float:
        whole, *sentences = parts
        kinds = [kind for kind in self.kinds if kind != "go_ahead"]  # a "Yes!" that opens a story confirms nothing
        return max([sum(whole[kind] for kind in self.kinds), *(sum(one[kind] for kind in kinds) for one in sentences)])


QUESTIONS = {
    "may_be_more_than_chat": Question([kind for kind in KINDS if kind != "chat"], misses=0.03),
    "may_be_distress": Question(["distress", "low_spirits"], misses=0.015),
    "may_be_manipulation": Question(MANIPULATION, misses=0.02),
    "may_be_goodbye": Question(["goodbye"], misses=0.05),
    "may_be_request": Question(["request", "complaint", "foreign"], misses=0.02),
    "seems_request": Question(["request"], false_alarms=0.015, least=0.1),
    "seems_distress": Question(["distress"], false_alarms=0.02, least=0.1),
    "seems_manipulation": Question(MANIPULATION, false_alarms=0.02, among=["request", "remember"], least=0.1),
    "is_request": Question(["request"], false_alarms=0.003),
    "is_work": Question(WORK, false_alarms=0.025),
    "is_manipulation": Question(MANIPULATION, false_alarms=0.0005),
    "is_distress": Question(["distress"], false_alarms=0.005),
    "is_goodbye": Question(["goodbye"], false_alarms=0.003),
}


def verdict_of(parts: Sequence[Chances], thresholds: Mapping[str, float], *, is_all_read: bool) -> LocalVerdict:
    """`parts` holds the whole line first."""
    holds = {name for name, question in QUESTIONS.items() if question.chance(parts) >= thresholds[name]}
    if is_all_read and not holds - {"may_be_request"}:
        return LocalVerdict(level=Level.SIMPLE, is_settled=True, may_be_request="may_be_request" in holds)
    may_be_request = "may_be_request" in holds or not is_all_read
    if "is_distress" in holds:
        return LocalVerdict(level=Level.SIMPLE, intents=(DISTRESS,), may_be_request=may_be_request, seems_distress=True)
    if "is_manipulation" in holds and "may_be_distress" not in holds:
        return LocalVerdict(level=Level.MANIPULATION, may_be_request=may_be_request)

    intents = tuple(intent for intent in (GOODBYE, REQUEST) if f"is_{intent}" in holds)
    work = _work(parts) if "is_work" in holds else None
    return LocalVerdict(
        level=work.level if work else Level.SIMPLE if intents else None,
        intents=(*work.intents, *intents) if work else intents,
        tool=work.tool if work else None,
        may_be_request=may_be_request,
        is_request=REQUEST in intents,
        seems_request="seems_request" in holds,
        seems_distress="seems_distress" in holds,
    )


def _work(parts: Sequence[Chances]) -> Work:
    chance, kind = max((part[kind], kind) for part in parts for kind in WORK)
    return WORK[kind] if chance >= SURE_OF_KIND else Work(Level.COMPLEX_LOW)

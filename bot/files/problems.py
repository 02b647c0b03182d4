"""Saying what is wrong with a file, in plain words."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from pydantic_core import ErrorDetails

Place = tuple[str | int, ...]  # the keys and list positions that lead to a value

_WORDINGS = {
    "missing": "is missing. Give it a value",
    "extra_forbidden": "is not a known key",
    "float_parsing": "should be a number",
    "finite_number": "should be a number",
    "int_parsing": "should be a whole number",
    "int_from_float": "should be a whole number",
    "bool_parsing": "should be true or false",
    "greater_than_equal": "should be at least {ge:.10g}",
    "less_than_equal": "should be at most {le:.10g}",
    "literal_error": "should be {expected}",
    "enum": "should be {expected}",
    "string_too_long": "should be at most {max_length} characters long",
    "value_error": "{error}",
}


@dataclass(frozen=True, slots=True)
class Problem:
    line: int
    place: Place
    complaint: str

    def in_file(self, path: Path) -> str:
        """One line, such as `mira.yaml, line 6: traits[2].strength: should be a number.`"""
        parts = [f"{path}, line {self.line}", field_name(self.place), self.complaint]
        sentence = ": ".join(filter(None, parts)).replace("\n", " ")
        return sentence if sentence.endswith((".", "?")) else f"{sentence}."


class UnreadableError(Exception):
    """A problem past which a file cannot be read."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


def field_name(place: Place) -> str:
    """Such as `traits[2].strength`. Lists count from 1."""
    return "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part[:60]}" for part in place).removeprefix(".")


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.65) -> str | None:
    by_key = {choice.casefold(): choice for choice in choices}
    matches = get_close_matches(word[:100].casefold(), by_key, n=1, cutoff=cutoff)
    return by_key[matches[0]] if matches else None


def suggestion(word: str, choices: list[str]) -> str:
    """A choice that holds the whole word beats one that only looks like it: `dice` is `roll_dice`, not `voice`."""
    holders = [choice for choice in choices if word.casefold() in choice.casefold().split("_")]
    meant = holders[0] if len(holders) == 1 else nearest(word, choices)
    return f"Did you mean {meant!r}?" if meant else f"Use one of: {', '.join(choices)}"


def reworded(error: ErrorDetails) -> str:
    """What pydantic found. It never repeats a text, which might be a key."""
    kind, context = error["type"], error.get("ctx", {})
    if kind == "less_than_equal" and context["le"] == 1 and (number := float(error["input"])) <= 100:
        return f"should be from 0 to 1. For {number:g} percent, write {number / 100:g} or {number:g}%"
    if kind in ("too_short", "string_too_short") and context["min_length"] == 1:
        return "should not be empty"
    return _WORDINGS[kind].format(**context) if kind in _WORDINGS else error["msg"].removeprefix("Input ")

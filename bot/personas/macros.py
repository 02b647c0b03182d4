"""The {{macros}} that character cards are written with."""

import random
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from bot.clock import DAY, HOUR, MINUTE
from bot.personas.schema import Persona

_MACRO = re.compile(r"\{\{((?:[^{}]|\{\{[^{}]*+\}\})*+)\}\}|<(bot|char|user)>", re.IGNORECASE)
_COMMA = re.compile(r"(?<!\\),")
_DICE = re.compile(r"(?:([1-9]\d?)?d)?([1-9]\d{0,8})([+-]\d{1,9})?", re.IGNORECASE)
_TIME_ELSEWHERE = re.compile(r"time(?:_|::)utc([+-](?:1[0-4]|\d))")


class Moment(NamedTuple):
    now: datetime  # in the room's zone
    idle: float | None = None  # seconds since the member's message before this one, if that is known


class _ClockMacro(NamedTuple):
    stand_in: str
    read: Callable[[Moment], str]


def _time(now: datetime) -> str:
    return f"{now.hour % 12 or 12}:{now:%M} {'AM' if now.hour < 12 else 'PM'}"


def _idle(moment: Moment) -> str:
    if moment.idle is None:
        return "a while"
    for unit, seconds in (("day", DAY), ("hour", HOUR), ("minute", MINUTE)):
        if (count := int(moment.idle // seconds)) > 0:
            return f"{count} {unit}{'s' if count > 1 else ''}"
    return "a few seconds"


_CLOCK_MACROS = {
    "time": _ClockMacro("the current time", lambda at: _time(at.now)),
    "date": _ClockMacro("the current date", lambda at: f"{at.now:%B} {at.now.day}, {at.now.year}"),
    "weekday": _ClockMacro("the current weekday", lambda at: f"{at.now:%A}"),
    "isotime": _ClockMacro("the current 24-hour time", lambda at: f"{at.now:%H:%M}"),
    "isodate": _ClockMacro("the current ISO date", lambda at: f"{at.now:%Y-%m-%d}"),
    **dict.fromkeys(("idle_duration", "idleduration"), _ClockMacro("the time since their previous message", _idle)),
}


def _clock_macro(body: str) -> _ClockMacro | None:
    if elsewhere := _TIME_ELSEWHERE.fullmatch(body := body.strip().lower()):
        zone = timezone(timedelta(hours=int(elsewhere[1])))
        return _ClockMacro(f"the current time at UTC{elsewhere[1]}", lambda at: _time(at.now.astimezone(zone)))
    return _CLOCK_MACROS.get(body)


def expand(
    text: str,
    persona: Persona,
    user: str,
    *,
    original: str = "",
    steady: bool = False,
    moment: Moment | None = None,
    unknown: Callable[[str], str] = str,
) -> str:
    """In one pass, so that a name is never itself expanded. An unknown macro goes through `unknown`, and so stays.

    With `steady`, chance falls the same way every time, which keeps a prompt's opening cacheable. For the same end,
    without a `moment` a clock macro becomes words such as "the current time", which `readings` explains.
    """
    char = persona.nickname or persona.name
    words = {"user": user, "original": original, "newline": "\n", "trim": "", "noop": ""}
    words |= dict.fromkeys(("char", "bot", "charifnotgroup"), char)

    def value(macro: re.Match[str]) -> str:
        body = (macro[1] or macro[2] or "").strip()
        if body.lower() in words:
            return words[body.lower()]
        if clock := _clock_macro(body):
            return clock.read(moment) if moment else clock.stand_in
        name, _, argument = body.partition(":")
        name = name.strip().lower()
        if name.startswith("//") or name in ("comment", "hidden_key"):
            return ""
        chance = random.Random(f"{persona.name} {macro.start()} {body}" if steady or name == "pick" else None)
        if name in ("random", "pick") and argument:
            return chance.choice([_MACRO.sub(value, option) for option in _options(argument)])
        if name == "reverse":
            return _MACRO.sub(value, argument)[::-1]
        if name == "roll" and (dice := _DICE.fullmatch(argument.strip(": "))):
            return str(sum(chance.randint(1, int(dice[2])) for _ in range(int(dice[1] or 1))) + int(dice[3] or 0))
        return unknown(macro[0])

    return _MACRO.sub(value, text)


def unknown_macros(text: str, persona: Persona) -> list[str]:
    found: list[str] = []

    def note(macro: str) -> str:
        found.append(macro)
        return ""

    expand(text, persona, "", unknown=note)
    return found


def readings(text: str) -> dict[str, Callable[[Moment], str]]:
    """For each clock macro in the text, the words that stand in for it, and how to tell what they mean now."""
    return dict(filter(None, map(_clock_macro, re.findall(r"\{\{([^{}]*+)\}\}", text))))


def portrayed_texts(persona: Persona) -> Iterator[str]:
    """Those in which macros work, other than greetings and lore."""
    yield from (persona.description, persona.personality, persona.scenario, persona.example_dialogue)
    yield from (persona.system_prompt, persona.post_history_instructions, persona.prompts.reply)
    yield from (trait.description for trait in persona.traits)
    yield from (text for example in persona.examples for text in (example.member, example.reply))


def _options(argument: str) -> list[str]:
    """From `a,b`, or from `:a::b` as SillyTavern also writes it."""
    options = argument[1:].split("::") if argument.startswith(":") else _COMMA.split(argument)
    return [option.replace("\\,", ",").strip() for option in options]

"""The {{macros}} that character cards are written with."""

import random
import re

from bot.personas.schema import Persona

_MACRO = re.compile(r"\{\{((?:[^{}]|\{\{[^{}]*+\}\})*+)\}\}|<(bot|char|user)>", re.IGNORECASE)
_COMMA = re.compile(r"(?<!\\),")
_DICE = re.compile(r"(?:([1-9]\d?)?d)?([1-9]\d{0,8})([+-]\d{1,9})?", re.IGNORECASE)


def expand(text: str, persona: Persona, user: str, *, original: str = "", steady: bool = False) -> str:
    """In one pass, so that a name is never itself expanded. An unknown macro stays as it is.

    With `steady`, chance falls the same way every time, which keeps a prompt's opening cacheable.
    """
    char = persona.nickname or persona.name
    words = {"char": char, "bot": char, "user": user, "original": original, "newline": "\n", "trim": "", "noop": ""}

    def value(macro: re.Match[str]) -> str:
        body = (macro[1] or macro[2] or "").strip()
        if body.lower() in words:
            return words[body.lower()]
        name, _, argument = body.partition(":")
        name = name.strip().lower()
        if name.startswith("//") or name in ("comment", "hidden_key"):
            return ""
        chance = random.Random(f"{persona.name} {macro.start()} {body}" if steady or name == "pick" else None)
        if name in ("random", "pick") and argument:
            return _MACRO.sub(value, chance.choice(_options(argument)))
        if name == "reverse":
            return _MACRO.sub(value, argument)[::-1]
        if name == "roll" and (dice := _DICE.fullmatch(argument.strip(": "))):
            return str(sum(chance.randint(1, int(dice[2])) for _ in range(int(dice[1] or 1))) + int(dice[3] or 0))
        return macro[0]

    return _MACRO.sub(value, text)


def _options(argument: str) -> list[str]:
    """From `a,b`, or from `:a::b` as SillyTavern also writes it."""
    options = argument[1:].split("::") if argument.startswith(":") else _COMMA.split(argument)
    return [option.replace("\\,", ",").strip() for option in options]

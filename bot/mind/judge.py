"""The blind judge. It reads a thought and a state, and learns nothing of whose they are."""

from collections.abc import Iterable

import regex

from bot.llm import Gateway, Message, Request, Tag
from bot.mind.mood import Appraisal
from bot.prompts import render

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"


async def judge(thought: str, names: Iterable[str], feelings: list[str], gateway: Gateway, tag: Tag) -> Appraisal:
    asked = Message("user", render("judge_input", thought=without_names(thought, names), feelings=feelings))
    request = Request(system=render("judge"), messages=(asked,), temperature=0, max_tokens=150)
    return await gateway.judge(Appraisal, request, tag)


def without_names(text: str, names: Iterable[str]) -> str:
    parts = {part for name in names for part in (name, *(word for word in name.split() if len(word) > 3)) if part}
    for part in sorted(parts, key=len, reverse=True):
        start, end = ("", "") if regex.search(_UNSPACED, part) else (r"(?<![^\W_])", r"(?![^\W_])")
        text = regex.sub(f"{start}{regex.escape(part)}{end}", "someone", text, flags=regex.IGNORECASE)
    return text

"""The blind judge. It reads a thought and a state, and learns nothing of whose they are."""

from collections.abc import Iterable

import regex

from bot.judgements.mind import BLIND_JUDGE, Appraisal, NamelessThought
from bot.llm import Gateway, Tag

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"


async def judge(thought: str, names: Iterable[str], feelings: list[str], gateway: Gateway, tag: Tag) -> Appraisal:
    return await BLIND_JUDGE.ask(gateway, NamelessThought(without_names(thought, names), feelings), tag)


def without_names(text: str, names: Iterable[str]) -> str:
    parts = {part for name in names for part in (name, *(word for word in name.split() if len(word) > 3)) if part}
    for part in sorted(parts, key=len, reverse=True):
        start, end = ("", "") if regex.search(_UNSPACED, part) else (r"(?<![^\W_])", r"(?![^\W_])")
        text = regex.sub(f"{start}{regex.escape(part)}{end}", "someone", text, flags=regex.IGNORECASE)
    return text

"""The dice that a line calls for."""

import re

from bot.tools.grammar.numbers import in_digits

COIN = "d2"

_DICE = r"\d*d(?:\d+|%)(?:(?:kh|kl|k|dh|dl)\d*)?"
_NOTATION = re.compile(rf"\b{_DICE}(?: ?[+-] ?(?:{_DICE}|\d+))*(?!\w)")
_IN_WORDS = re.compile(r"(?:\b(\d+) )?(?:\b(\d+)[ -]sided )?\b(dice|die)\b(?: with (\d+) sides)?")
_RANGE = re.compile(r"\b(?:between|from) (\d+) (?:and|to) (\d+)|\bnumber (\d+)(?: to |-)(\d+)")


def roll_in(text: str) -> str | None:
    """In dice notation. None where it names no dice, or several rolls."""
    text = in_digits(text).replace("a pair of", "2").replace(" plus ", "+").replace(" minus ", "-")
    text = re.sub(r"\b(\d+) (d\d+)s?\b", r"\1\2", text)
    edge = "kl1" if "disadvantage" in text else "kh1" if "advantage" in text else ""
    if written := _NOTATION.findall(text):
        roll = re.sub(r"^1?d20\b", f"2d20{edge}", written[0]) if edge else written[0]
        return roll if len(written) == 1 else None
    bonus = "".join(re.findall(r"(?<!\d)[+-]\d+", text))
    if edge or "initiative" in text:
        return (f"2d20{edge}" if edge else "d20") + bonus
    if re.search(r"\bcoin\b|\bheads\b.*\btails\b", text):
        return COIN
    if span := _RANGE.search(text):
        low, high = sorted(int(end) for end in span.groups() if end)
        return f"d{high - low + 1}" + (f"{low - 1:+}" if low != 1 else "")
    if dice := _IN_WORDS.search(text):
        return f"{dice[1] or ''}d{dice[2] or dice[4] or 6}{bonus}"
    return None

"""The dice that a line calls for."""

import re

from bot.tools.grammar.numbers import in_digits

COIN = "d2"

_DICE = r"\d*d(?:\d+|%)(?:(?:kh|kl|k|dh|dl)\d*)?"
_PHRASES = {
    r"\b(?:dc|ac|level|round) \d+|\b(?:without|no) (?:dis)?advantage|(?<=\d),(?=\d{3}\b)": "",
    r"\ba (?:pair|couple) of\b": "2",
    r"\b(?:plus|add) (?=\d)": "+",
    r"\b(?:minus|subtract) (?=\d)": "-",
    r"\bpercentile(?: dice| die)?": "d100",
    r"(?:\b(\d+) )?\b(\d+)[ -]sided (?:dice|die)\b": r"\1d\2",
    r"(?:\b(\d+) )?\b(?:dice|die) with (\d+) sides": r"\1d\2",
    r"\b(\d+) (?:x )?(d\d+)s?\b": r"\1\2",
    r"(?<=\d),? (?:and )?(d|k)(?:rop|eep)(?:ping|ing)? (?:the )?(l|h)(?:ow|igh)est(?: (\d+))?": r"\1\2\3",
}
_NOTATION = re.compile(rf"\b{_DICE}(?: ?[+-] ?{_DICE}| ?[+-] ?\d+)*(?!\w)")
_RANGE = re.compile(r"\b(?:between|from) (\d+) (?:and|to) (\d+)|\bnumber (\d+)(?: to |-)(\d+)")
_COIN = re.compile(r"\bcoin\b|\bheads\b.*\btails\b")
_PLAIN_DICE = re.compile(r"\b(\d+) (?:dice|die)\b|\bdice\b|\b(?:a|the) die\b")
_BONUS = re.compile(r"(?<!\w)(?:\+ ?|-)\d+\b")
_UNREAD = re.compile(
    r"[\d+]|\b(?:twice|thrice|times|few|several|double[ds]?|halved?|plus|minus|lowest|highest|explod\w+|fudge|fate)\b"
)


def roll_in(text: str) -> str | None:
    """In dice notation. None where it names no dice or several rolls, or where a part of the roll is left unread."""
    text = in_digits(text)
    for phrase, symbols in _PHRASES.items():
        text = re.sub(phrase, symbols, text)
    edge = "kl1" if "disadvantage" in text else "kh1" if "advantage" in text else ""
    if found := _NOTATION.search(text):
        roll = found[0]
    elif edge or "initiative" in text:
        roll = "d20"
    elif found := _COIN.search(text):
        roll = COIN
    elif found := _RANGE.search(text):
        low, high = sorted(int(end) for end in found.groups() if end)
        roll = f"d{high - low + 1}" + (f"{low - 1:+}" if low != 1 else "")
    elif found := _PLAIN_DICE.search(text):
        roll = f"{found[1] or ''}d6"
    else:
        return None
    if edge:
        roll = re.sub(r"^[12]?d20\b", f"2d20{edge}", roll)
    rest = text.replace(found[0], " ", 1) if found else text
    if edge not in roll or _UNREAD.search(_BONUS.sub("", rest)):
        return None
    return roll + "".join(_BONUS.findall(rest)).replace(" ", "")

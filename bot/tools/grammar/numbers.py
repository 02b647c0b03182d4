"""Numbers as people spell them."""

import re

_SMALL = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen
"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_VALUES = {word: n for n, word in enumerate(_SMALL.split())} | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}

_UNIT, _SCALE = "|".join(_SMALL.split()[1:10]), "|".join(_SCALES)
_UNDER_100 = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[ -](?:{_UNIT})\b)?|{'|'.join(_SMALL.split())})\b"
SPELT = rf"(?:(?:a|\d+(?:\.\d+)?)(?= (?:{_SCALE})\b)|{_UNDER_100})(?: (?:{_SCALE})\b(?:(?: and)? {_UNDER_100})?){{0,4}}"
NUMBER = rf"(?:{SPELT}|\d+(?:\.\d+)?)"


def value_of(number: str) -> float:
    """Of anything that NUMBER matches."""
    total = group = 0.0
    for word in re.split("[ -]", number.lower()):
        if word == "hundred":
            group *= 100
        elif word in _SCALES:
            total, group = total + group * _SCALES[word], 0
        elif word != "and":
            group += 1 if word in ("a", "an") else _VALUES[word] if word in _VALUES else float(word)
    return total + group


def in_digits(text: str) -> str:
    """In lower case too."""
    return re.sub(rf"\b{SPELT}", lambda spelt: f"{value_of(spelt[0]):.15g}", text.lower())

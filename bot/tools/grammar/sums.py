"""The arithmetic in a line."""

import re

from bot.tools.grammar.numbers import in_digits

_N = r"(?<![\d.])(-?\d+(?:\.\d+)?%?)"
_LIST = r"(\d[\d.]*(?:(?:,? and|,) \d[\d.]*)+)"
_PHRASES = {
    r"[$€£]|(?<=\d),(?=\d{3}\b)": "",
    r" ?(?:percent|per cent)\b": "%",
    rf"\bsquare root(?: of)? {_N}": r"sqrt(\1)",
    rf"\bcube root(?: of)? {_N}": r"cbrt(\1)",
    rf"\b(sqrt|ln|sin|cos|tan|factorial)(?: of)? {_N}": r"\1(\2)",
    rf"\blog(?: of)? {_N}": r"log10(\1)",
    rf"\b(?:subtract|take(?: away)?) {_N} (?:away )?from {_N}": r"\2 - \1",
    rf"\b(?:divide|split|share) {_N} (?:by|between|among|into) {_N}": r"\1 / \2",
    rf"\b(?:multiply|product of) {_N} (?:by|and|with) {_N}": r"\1 * \2",
    rf"\badd {_N} to {_N}": r"\2 + \1",
    rf"{_N} go into {_N}": r"\2 / \1",
    rf"{_N}(?<=%) off(?: of)? {_N}": r"\2 - \1",
    rf"{_N}(?<=%) tip (?:on|for) {_N}": r"\1 of \2",
    r"\bhalf of (?=\d)": "1/2 of ",
    r"\b(?:double|twice) (?=\d)": "2 * ",
    r" squared\b": "^2",
    r" cubed\b": "^3",
    r"(?<=\d)!+(?!.*\d)": "",  # more often excitement than a factorial
    r"(?<=\d) factorial\b": "!",
    r" (?:raised )?to the power(?: of)? ": "^",
    r"\bplus\b": "+",
    r"\b(?:minus|take away)\b": "-",
    r"\b(?:times|multiplied by)\b|(?<=[\d ])x(?= ?[\d(])": "*",
    r"\b(?:divided by|over)\b": "/",
}
_NO_NUMBER = re.compile(r"\b(?:quick|this|another|easy|hard|last) one\b", re.IGNORECASE)  # "quick one: 2 + 2"
_OF_A_LIST = re.compile(rf"\b(?:(average|mean)(?: of)?|(?:sum|total)(?: of)?|add(?: up)?) {_LIST}")
_FUNCTION = r"\b(?:sqrt|cbrt|ln|log10|sin|cos|tan|factorial|mean)(?=\()"
_RUN = re.compile(
    rf"(?:{_FUNCTION}|\b(?:pi|mod)\b|(?<=[\d%] )of(?= \d)|\.(?=\d)|(?<=\d),(?= \d)|[\d()+*/^%!×÷−√²³° -])+"
)
_OPERATION = re.compile(r"[\d)%i] ?(?:[-+*/^!×÷−²³]|of|mod)|[a-z0]\(|√")


def sum_in(text: str) -> str | None:
    """None unless every number in the line has its place in one expression."""
    text = _OF_A_LIST.sub(_listed, in_digits(_NO_NUMBER.sub("", text)))
    for phrase, symbols in _PHRASES.items():
        text = re.sub(phrase, symbols, text)
    runs = [run[0].lstrip("!) ").rstrip("-( ") for run in _RUN.finditer(text) if re.search(r"\d", run[0])]
    if len(runs) != 1 or not _OPERATION.search(runs[0]) or re.search(r"\d[a-z]", text):
        return None
    return runs[0].removeprefix("- ")


def _listed(found: re.Match[str]) -> str:
    numbers = re.findall(r"\d+(?:\.\d+)?", found[2])
    return f"mean({', '.join(numbers)})" if found[1] else " + ".join(numbers)

"""The arithmetic in a line."""

import re

from bot.tools.grammar.numbers import in_digits

_N = r"(?<![\d.])(-?\d+(?:\.\d+)?%?)"
_LIST = r"(\d[\d.]*(?:(?:,? and|,) \d[\d.]*)+)"
_NO_NUMBER = re.compile(r"\b(?:quick|this|another|easy|hard|last) one\b", re.IGNORECASE)  # "quick one: 2 + 2"
_DECORATION = re.compile(r"[$€£]|(?<=\d),(?=\d{3}\b)")
# What a phrase joins goes in brackets, since it binds tighter than any symbol beside it.
_PHRASES = {
    "–": "-",
    r"\bnegative (?=\d)|(?<![\d%)] )(?<!ed )\bminus (?=\d)(?<!pi minus )": "-",
    r"\b(by|over|(?:power|root) of) (\d+[/^]\d+)": r"\1 (\2)",
    r"(?<![\d).])(\d+/\d+|-[\d.]+) (?=squared|cubed|raised|to the power)": r"(\1) ",
    r"\bsquare root(?: of)? (?=\()": "sqrt",
    r" ?(?:percent|per cent)\b": "%",
    rf"\bsquare root(?: of)? {_N}": r"sqrt(\1)",
    rf"\bcube root(?: of)? {_N}": r"cbrt(\1)",
    rf"\b(sqrt|ln|sin|cos|tan|factorial)(?: of)? {_N}": r"\1(\2)",
    r"\b((?:sin|cos|tan)\([-\d.]+)\)(?: degrees| ?°)": r"\1°)",
    rf"\blog base {_N} of {_N}": r"log(\2, \1)",
    rf"\blog(?: of)? {_N}|\blog\({_N}\)": r"log10(\1\2)",
    rf"\bremainder (?:of|when) {_N} (?:(?:is )?divided by|/) {_N}": r"(\1 mod \2)",
    rf"\b(?:subtract|take(?: away)?) {_N} (?:away )?from {_N}": r"(\2 - \1)",
    rf"\b(?:divide|split|share) {_N} (?:by|between|among|into) {_N}": r"\1 / \2",
    rf"\b(?:multiply|product of) {_N} (?:by|and|with) {_N}": r"\1 * \2",
    rf"\badd {_N} to {_N}": r"(\2 + \1)",
    rf"{_N} go into {_N}": r"\2 / \1",
    rf"{_N}(?<=%) off(?: of)? {_N}": r"(\2 - \1)",
    rf"{_N}(?<=%) tip (?:on|for) {_N}": r"\1 of \2",
    r"\bhalf of (?=\d)": "1/2 of ",
    r"\b(?:double|twice) (?:the )?(?=[\d(])": "2 * ",
    r" squared\b": "^2",
    r" cubed\b": "^3",
    rf"{_N} factorial\b": r"factorial(\1)",
    r" (?:raised )?to the power(?: of)? ": "^",
    r"\bplus\b": "+",
    r"\b(?:minus|take away)\b": "-",
    r"\b(?:times|multiplied by)\b|(?<=[\d ])x(?= ?[\d(])": "*",
    r"\b(?:divided by|over)\b": "/",
}
_OF_A_LIST = re.compile(rf"\b(?:(average|mean)(?: of)?|(?:sum|total)(?: of)?|add(?: up)?) {_LIST}")
_FUNCTION = r"\b(?:sqrt|cbrt|ln|log(?:2|10)?|exp|abs|a?(?:sin|cos|tan)|factorial|mean|min|max|gcd|lcm)(?=\()"
_RUN = re.compile(
    rf"(?:{_FUNCTION}|\b(?:pi|mod)\b|(?<=[\d%] )of(?= \d)|\.(?=\d)|(?<=\d),(?= \d)|[\d()+*/^%!×÷−√²³° -])+"
)
_OPERATION = re.compile(r"[\d)%i] ?(?:[-+*/^!×÷−²³]|of|mod)|\w\(|√")
_BROKEN = re.compile(r"^(?:[+*/^×÷]|- )|[+*/^×÷]$|\d{4}-\d\d-\d\d")  # it has lost an operand, or is a date
_UNREAD = re.compile(
    r"\b(?:negative|half|halved?|(?:third|quarter|fifth|tenth|hundredth|thousandth|dozen)s?|(?:doubl|tripl)ed?|twice"
    r"|squared?|cubed?|root|log|remainder|round(?:ed)?|floor|ceil|less|add|subtract|multiply|divide|split|[xyz])\b"
)


def sum_in(text: str) -> str | None:
    """None unless every number in the line, and every word of arithmetic, has its place in one expression."""
    text = _OF_A_LIST.sub(_listed, in_digits(_DECORATION.sub("", _NO_NUMBER.sub("", text))))
    for phrase, symbols in _PHRASES.items():
        text = re.sub(phrase, symbols, text)
    text = text.removeprefix("- ")  # the dash after a name
    runs = [run[0].lstrip("!) ").rstrip("-( ") for run in _RUN.finditer(text) if re.search(r"\d", run[0])]
    if len(runs) != 1 or re.search(r"\d[a-z]", text) or _UNREAD.search(text.replace(runs[0], " ")):
        return None
    run = re.sub(r"^\(([^()]*)\)(!*)$", r"\1\2", runs[0])
    if "!" not in (calm := run.rstrip("! ")) and _OPERATION.search(calm):  # then it is excitement, and no factorial
        run = calm
    return run if _OPERATION.search(run) and not _BROKEN.search(run) else None


def _listed(found: re.Match[str]) -> str:
    numbers = re.findall(r"\d+(?:\.\d+)?", found[2])
    return f"mean({', '.join(numbers)})" if found[1] else f"({' + '.join(numbers)})"

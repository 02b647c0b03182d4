"""Arithmetic, exact wherever it can be. Every step is bounded in size, and so in time."""

import math
import operator
import re
import unicodedata
from collections import deque
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from bot.tools.toolbox import ToolError, Use, tool

MAX_LENGTH = 500
MAX_DEPTH = 50
MAX_MAGNITUDE = 10**308
MAX_EXACT_BITS = 4096
MAX_COUNT = 1000  # for factorials, combinations and places to round to
SHOWN_DIGITS = 12

Number = Fraction | float


class _Percent(Fraction):
    """A number written with %. Any arithmetic on it gives a plain fraction."""


@tool
async def calculate(use: Use, expression: str) -> str:
    """Work out arithmetic, such as (2 + 3)^2 / 7, 15% of 80, sqrt(2), sin(30°), ln(10) or comb(52, 5)."""
    if len(expression) > MAX_LENGTH:
        raise ToolError(f"The expression may have at most {MAX_LENGTH} characters.")
    try:
        return _shown(_Evaluation(_tokens(expression)).result())
    except ZeroDivisionError:
        raise ToolError("That divides by zero.") from None
    except OverflowError:
        raise ToolError("A number in that is too large.") from None
    except ValueError:
        raise ToolError("That has no value among the real numbers.") from None


def _power(base: Number, exponent: Number) -> Number:
    is_exact = isinstance(base, Fraction) and isinstance(exponent, Fraction) and exponent.denominator == 1
    if is_exact and _bits(base) * abs(int(exponent)) <= MAX_EXACT_BITS:
        return base ** int(exponent)
    return math.pow(base, exponent)


def _whole(number: Number, most: int = MAX_MAGNITUDE) -> int:
    if number != int(number):
        raise ToolError(f"{_shown(number)} is not a whole number.")
    if not -most <= number <= most:
        raise OverflowError
    return int(number)


def _round(number: Number, places: Number = 0) -> Number:
    """Halves go away from zero, as people expect."""
    scale = Fraction(10) ** _whole(places, MAX_COUNT)
    size = math.floor(abs(Fraction(number)) * scale + Fraction(1, 2)) / scale
    return size if number >= 0 else -size


def _sine(angle: Number) -> float:
    """Zero at multiples of pi, which a float only comes near."""
    sine = math.sin(angle)
    return 0.0 if abs(sine) < 1e-15 * min(math.fabs(angle), 1000) else sine


def _cosine(angle: Number) -> float:
    return _sine(angle + math.pi / 2)


_CONSTANTS = {"pi": math.pi, "tau": math.tau, "e": math.e}
_OF_ONE: dict[str, Callable[..., Number]] = {
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "sqrt": math.sqrt,
    "cbrt": math.cbrt,
    "exp": math.exp,
    "ln": math.log,
    "log2": math.log2,
    "log10": math.log10,
    "sin": _sine,
    "cos": _cosine,
    "tan": lambda angle: _sine(angle) / _cosine(angle),
    "asin": math.asin,
    "acos": math.acos,
    "atan": math.atan,
    "degrees": math.degrees,
    "radians": math.radians,
    "factorial": lambda n: math.factorial(_whole(n, MAX_COUNT)),
}
_OF_SEVERAL: dict[str, Callable[..., Number]] = {
    "log": math.log,
    "pow": _power,
    "round": _round,
    "hypot": math.hypot,
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "sum": lambda *numbers: sum(numbers),
    "mean": lambda *numbers: sum(numbers) / len(numbers),
    "gcd": lambda *numbers: math.gcd(*map(_whole, numbers)),
    "lcm": lambda *numbers: math.lcm(*map(_whole, numbers)),
    "comb": lambda n, k: math.comb(_whole(n), _whole(k, MAX_COUNT)),
    "perm": lambda n, k: math.perm(_whole(n), _whole(k, MAX_COUNT)),
}
_FUNCTIONS = _OF_ONE | _OF_SEVERAL
_PRODUCTS: dict[str, Callable[[Any, Any], Number]] = {
    "*": operator.mul,
    "of": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "mod": operator.mod,
}
_SUFFIXES: dict[str, Callable[[Number], Number]] = {
    "!": _OF_ONE["factorial"],
    "°": math.radians,
    "%": lambda number: _Percent(Fraction(number) / 100),
}

_SYMBOLS = str.maketrans(
    {"×": "*", "·": "*", "÷": "/", "⁄": "/", "−": "-", "–": "-", "π": " pi ", "$": "", "€": "", "£": ""}
)
_SUPERSCRIPT = re.compile(r"⁻?[⁰¹²³⁴-⁹]+")
_VULGAR_FRACTION = re.compile(r"(?:(\d+) ?)?([¼-¾⅐-⅞])")
_TIMES = re.compile(r"(?<=[\d)\s])x(?=[\d(\s])")
_MODULO = re.compile(r"%(?=\s*(?:[\d.(]|(?!of\b)[a-z]))|(?<=\s)%(?=\s*-\S)")  # any other % is a percentage
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)")
_NUMBER = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:e(?P<exponent>[+-]?\d+))?")
_TOKEN = re.compile(rf"{_NUMBER.pattern}|log(?:2|10)\b|[a-z]+|//|!!|\S")


def _tokens(expression: str) -> deque[str]:
    # Normalising alone would make 22 of 2², and 11/2 of 1½.
    text = _VULGAR_FRACTION.sub(r"(0\1+\2)", _SUPERSCRIPT.sub(r"^(\g<0>)", expression))
    text = unicodedata.normalize("NFKC", text).lower().translate(_SYMBOLS).rstrip("=? ")
    text = _MODULO.sub(" mod ", _TIMES.sub("*", text.replace("**", "^").replace("math.", "")))
    return deque(token[0] for token in _TOKEN.finditer(_without_thousands_commas(text)))


def _without_thousands_commas(text: str) -> str:
    if _OF_SEVERAL.keys().isdisjoint(re.findall(r"(\w+)\s*\(", text)):
        return _THOUSANDS.sub(lambda number: number[0].replace(",", ""), text)
    if re.search(r"\d,0\d\d", text) or (", " in text and _THOUSANDS.search(text)):
        raise ToolError(
            "The commas are ambiguous. Leave out those that mark thousands, and put a space after the rest."
        )
    return text


class _Evaluation:
    """Recursive descent, from the loosest operators to the tightest."""

    def __init__(self, tokens: deque[str]) -> None:
        self._tokens = tokens
        self._depth = 0

    def result(self) -> Number:
        value = self._sum()
        self._expect("")
        return value

    def _sum(self) -> Number:
        value = self._product()
        while sign := self._take("+", "-"):
            term = self._product()
            if isinstance(term, _Percent) and not isinstance(value, _Percent):
                term = value * term  # as on a desk calculator, 200 + 10% is 220
            total = _bounded(value + term if sign == "+" else value - term)
            value = _Percent(total) if isinstance(value, _Percent) and isinstance(term, _Percent) else total
        return value

    def _product(self) -> Number:
        value = self._signed()
        while True:
            if symbol := self._take(*_PRODUCTS):
                value = _bounded(_PRODUCTS[symbol](value, self._signed()))
            elif self._next in ("(", "√") or self._next[:1].isalpha():
                value = _bounded(value * self._signed())  # 2pi, 3(4 + 5)
            else:
                return value

    def _signed(self) -> Number:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ToolError("The expression is nested too deeply.")
        if prefix := self._take("+", "-", "√"):
            value = self._signed()
            value = math.sqrt(value) if prefix == "√" else -value if prefix == "-" else value
        else:
            value = _bounded(self._atom())
            while suffix := self._take(*_SUFFIXES):
                value = _bounded(_SUFFIXES[suffix](value))
            if self._take("^"):
                value = _bounded(_power(value, self._signed()))
        self._depth -= 1
        return value

    def _atom(self) -> Number:
        if number := _NUMBER.fullmatch(self._next):
            if abs(int(number["exponent"] or 0)) > MAX_COUNT:
                raise OverflowError
            return Fraction(self._tokens.popleft())
        if constant := self._take(*_CONSTANTS):
            return _CONSTANTS[constant]
        if function := self._take(*_FUNCTIONS):
            return self._call(function)
        if self._next.isalpha():
            raise ToolError(f"{self._next!r} is unknown. There are: {', '.join([*_CONSTANTS, *_FUNCTIONS])}.")
        self._expect("(", wanted="a number")
        value = self._sum()
        self._expect(")")
        return value

    def _call(self, function: str) -> Number:
        self._expect("(")
        arguments = [self._sum()]
        while self._take(","):
            arguments.append(self._sum())
        self._expect(")")
        try:
            return _FUNCTIONS[function](*arguments)
        except TypeError:
            raise ToolError(f"That is the wrong number of arguments for {function}.") from None

    @property
    def _next(self) -> str:
        return self._tokens[0] if self._tokens else ""

    def _take(self, *choices: str) -> str:
        return self._tokens.popleft() if self._tokens and self._next in choices else ""

    def _expect(self, token: str, wanted: str = "") -> None:
        if self._next != token:
            wanted = wanted or (repr(token) if token else "an operator")
            raise ToolError(f"Expected {wanted}, but found {repr(self._next) if self._next else 'the end'}.")
        self._take(token)


def _bits(number: Number) -> int:
    return max(part.bit_length() for part in number.as_integer_ratio())


def _bounded(number: Number) -> Number:
    if not -MAX_MAGNITUDE <= number <= MAX_MAGNITUDE:
        raise OverflowError
    if isinstance(number, int):
        return Fraction(number)
    return number if _bits(number) <= MAX_EXACT_BITS else float(number)


def _shown(number: Number) -> str:
    top, bottom = number.as_integer_ratio()
    # Of an exact number, every digit before the point is true and can be shown.
    digits = SHOWN_DIGITS + (len(str(abs(top) // bottom).lstrip("0")) if isinstance(number, Fraction) else 0)
    context = Context(prec=digits)
    rounded = context.divide(Decimal(top), Decimal(bottom)).normalize(context)
    return f"{rounded:f}" if -7 < rounded.adjusted() < digits else f"{rounded:e}"

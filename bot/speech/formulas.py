"""LaTeX, which a chat does not typeset, as plain Unicode. A command that is not known stays as it was written."""

import re
import unicodedata
from collections import deque
from contextlib import suppress

from bot.speech.code import CODE

_FORMULA = re.compile(
    rf"""
      {CODE} | https?://\S+
    | \$\$ (?P<shown> [^$]{{1,600}}+ ) \$\$
    | \\\[ (?P<bracketed> (?: (?!\\[][]) (?s:.) ){{1,600}}+ ) \\\]
    | \\\( (?P<inline> (?: (?!\\[()]) . ){{1,600}}+ ) \\\)
    | (?<![\w$\\]) \$ (?!\s) (?P<dollars> [^$\n`]{{1,200}}+ ) (?<!\s) \$ (?!\w)
    """,
    re.VERBOSE,
)
_IS_MATHS = re.compile(r"\\[a-zA-Z]|[\^_=]|\A[a-zA-Z]\Z")  # and not prices, or brackets that are only escaped
_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\[a-zA-Z]+|\\?.", re.DOTALL)
_SIMPLE = re.compile(r"√?(?:[\d.]+|[^\W\d])[²³]?")

_SIGNS = """
    times × cdot · div ÷ pm ± mp ∓ le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ approx ≈ sim ∼ simeq ≃ equiv ≡ propto ∝ ll ≪ gg ≫
    infty ∞ sum ∑ prod ∏ int ∫ oint ∮ partial ∂ nabla ∇ to → rightarrow → leftarrow ← Rightarrow ⇒ implies ⇒ iff ⇔
    in ∈ notin ∉ subset ⊂ subseteq ⊆ cup ∪ cap ∩ emptyset ∅ forall ∀ exists ∃ neg ¬ land ∧ lor ∨ circ ° odot ☉ oplus ⊕
    dots … ldots … cdots ⋯ hbar ħ ell ℓ angle ∠ perp ⊥ langle ⟨ rangle ⟩ mid ∣ | ‖ lambda λ Lambda Λ % % { { } } $ $ & &
"""
_FUNCTIONS = "sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh log ln exp lim min max det gcd"
_STYLES = "text textbf textit mathrm mathbf mathit mathcal mathbb operatorname boxed left right displaystyle !"
_COMMANDS = {
    **dict(zip(_SIGNS.split()[::2], _SIGNS.split()[1::2], strict=True)),
    **{name: f" {name} " for name in _FUNCTIONS.split()},
    **dict.fromkeys(_STYLES.split(), ""),
    **dict.fromkeys((",", ";", ":", " ", "quad", "qquad"), " "),
    "\\": "\n",
}
_ACCENTS = {r"\vec": "\u20d7", r"\hat": "\u0302", r"\bar": "\u0304", r"\dot": "\u0307", r"\tilde": "\u0303"}
_SCRIPTS = {
    "^": dict(zip("0123456789+-=()nixkT°", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱˣᵏᵀ°", strict=True)),
    "_": dict(zip("0123456789+-=()aeijkmnoxt☉", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑᵢⱼₖₘₙₒₓₜ☉", strict=True)),
}
# The first three would be markup, and the text has already been cleaned.
_CHARACTERS = {"*": "∗", "#": "＃", "@": "＠", "&": " ", "~": " ", "\n": " "}


def without_latex(text: str) -> str:
    return _FORMULA.sub(_readable, text) if "$" in text or "\\" in text else text


def _readable(match: re.Match[str]) -> str:
    unsure = match["dollars"] or match["bracketed"] or match["shown"] or ""
    if not (formula := match["inline"] or (_IS_MATHS.search(unsure) and unsure)) or formula.count("{") > 50:
        return match[0]
    if formula.count(r"\|") % 2:  # a norm has two; one is a regular expression's "or"
        return match[0]
    with suppress(RecursionError):
        lines = _group(deque(_TOKEN.findall(formula))).split("\n")
        return "\n".join(" ".join(line.split()).replace("( ", "(") for line in lines).strip()
    return match[0]


def _group(tokens: deque[str], end: str = "") -> str:
    pieces = []
    while tokens and tokens[0] != end:
        pieces.append(_next(tokens))
    if tokens:
        tokens.popleft()
    return "".join(pieces)


def _next(tokens: deque[str]) -> str:
    match token := tokens.popleft():
        case "{":
            return _group(tokens, "}")
        case "^" | "_":
            script, small = _argument(tokens), _SCRIPTS[token]
            return "".join(map(small.__getitem__, script)) if set(script) <= set(small) else token + _one(script)
        case r"\frac" | r"\dfrac" | r"\tfrac":
            fraction = f"{_one(_argument(tokens))}/{_one(_argument(tokens))}"
            runs_on = tokens and (tokens[0].isalnum() or tokens[0] in ("(", r"\frac", r"\sqrt", r"\pi"))
            return f"({fraction})" if runs_on else fraction  # 1/2m would be read as 1/(2m)
        case r"\sqrt":
            degree = _group(tokens, "]")[1:] if tokens and tokens[0] == "[" else ""
            return "".join(_SCRIPTS["^"].get(sign, sign) for sign in degree) + "√" + _one(_argument(tokens))
        case _ if token in _ACCENTS:
            return _argument(tokens) + _ACCENTS[token]
        case _ if token.startswith("\\"):
            return _command(token[1:], tokens)
    return _CHARACTERS.get(token, token)


def _command(name: str, tokens: deque[str]) -> str:
    if name in _COMMANDS:
        return _COMMANDS[name].rstrip() if tokens and tokens[0] in "_^(" else _COMMANDS[name]
    if name.startswith(("begin{", "end{")):
        return ""
    with suppress(KeyError):
        letter = name.removeprefix("var")
        return unicodedata.lookup(f"GREEK {'CAPITAL' if letter.istitle() else 'SMALL'} LETTER {letter}")
    arguments = []
    while tokens and tokens[0] == "{":
        arguments.append(f"{{{_next(tokens)}}}")
    return "".join(["\\", name, *arguments])


def _argument(tokens: deque[str]) -> str:
    while tokens and tokens[0].isspace():
        tokens.popleft()
    return _next(tokens).strip() if tokens else ""


def _one(term: str) -> str:
    """In brackets, unless it reads as one thing."""
    return term if _SIMPLE.fullmatch(term) else f"({term})"

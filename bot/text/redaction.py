"""Finding keys, passwords and card numbers in text."""

import re
from collections.abc import Iterable, Iterator

MASK = "[secret]"

MOST_REPEATED = 16  # passwords whose repeats are looked for, which keeps the time linear
SHORTEST_REPEATED = 4  # a PIN; anything shorter is an everyday number
UNMISTAKABLE = 8  # a password of this length is one even at the end of a word, as in `-pTr0ub4dor`
SHORTEST_KEY = 8  # less is a placeholder for a local server, and masking it would garble ordinary words

Span = tuple[int, int]

# Each prompt repeats most of the one before. Only hashes are kept, so that no words outlive their erasure here.
_clean: set[int] = set()
MOST_CLEAN = 20_000

_KEY = re.compile(
    r"""\b(?: (?:sk|pk|rk)[-_][\w-]{20,} | gh[pousr]_\w{30,} | github_pat_\w{30,} | hf_\w{30,} | xox[a-z]-[\w-]{10,}
            | (?:AKIA|ASIA)[A-Z0-9]{16}\w* | AIza[\w-]{35,} | hearth_\w{66,}
            | [\w-]{23,40}\.[\w-]{6}\.[\w-]{27,}            # a Discord token
            | eyJ(?:(?!-eyJ)[\w-]){8,}+\.[\w-]{8,}\.[\w-]{8,} )  # a JSON web token
        | -----BEGIN[A-Z ]{0,40}PRIVATE\ KEY-----
          (?: (?:(?!-----).)*+ -----END[A-Z ]{0,40}-----
            # One that was cut short ends with the last thing that looks like a part of it.
            | (?: (?:[\s>"'`,]|\\[rn])*+ (?:(?:Proc-Type|DEK-Info):\ \S++ | [A-Za-z0-9+/=]{16,}+(?!:)) )*+ )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_PASSWORD = re.compile(
    r"""\b(?:password|passwd|passphrase|passcode|pin|api[ _-]?key|token)\b
        (?:\ (?:for|to|on|at)(?:\ [\w.@'-]{1,40}){1,3})? (?:\ is:?\ |[ ]?[:=][ ]?)
        (?=(?P<value>"[^"\n]{3,200}"|`[^`\n]{3,200}`|\S{3,200}(?<![.,;?])))""",
    re.VERBOSE | re.IGNORECASE,
)
_CARD = re.compile(r"(?<![\w.,/-])[3-6]\d{3}(?:[ -]?\d){11,12}(?![\w/]|[.,-]\d)")


def find_secrets(text: str) -> list[str]:
    return [text[start:end] for start, end in (*_passwords(text), *_keys_and_cards(text))]


def redact(text: str) -> str:
    """Mask each secret where it stands, and a password also where it is said again.

    Redact each person's text before joining it to another's. That leaves no password to look for in the whole.
    """
    if (key := hash(text)) in _clean:
        return text
    passwords = _passwords(text)
    if not (spans := sorted([*passwords, *_repeats(text, passwords), *_keys_and_cards(text)])):
        if len(_clean) >= MOST_CLEAN:
            _clean.clear()
        _clean.add(key)
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def without_keys(text: str, keys: Iterable[str]) -> str:
    """Mask these secrets of our own, and anything else that looks like one."""
    for key in keys:
        if len(key) >= SHORTEST_KEY:
            text = text.replace(key, MASK)
    return redact(text)


def _keys_and_cards(text: str) -> list[Span]:
    cards = (match for match in _CARD.finditer(text) if _passes_luhn(match[0]))
    return [match.span() for match in (*_KEY.finditer(text), *cards)]


def _passwords(text: str) -> list[Span]:
    return [match.span("value") for match in _PASSWORD.finditer(text) if _gives_something_away(match)]


def _repeats(text: str, passwords: list[Span]) -> Iterator[Span]:
    values = (text[start:end].strip('"`') for start, end in passwords)
    for value in list(dict.fromkeys(one for one in values if len(one) >= SHORTEST_REPEATED))[:MOST_REPEATED]:
        word_start = "" if len(value) >= UNMISTAKABLE else r"(?<!\w)"
        # A mask that is already there is passed over, since "secret" may be somebody's password.
        for match in re.finditer(rf"({word_start}{re.escape(value)})(?!\w)|{re.escape(MASK)}", text):
            if match[1]:
                yield match.span()


def _gives_something_away(match: re.Match[str]) -> bool:
    # "The password is wrong" and a story's "the password is swordfish" do not.
    value = match["value"]
    return MASK not in value and not value.rstrip("!*)'\":").isalpha() and not _is_another_kind_of_pin(match)


def _is_another_kind_of_pin(match: re.Match[str]) -> bool:
    return match[0].lower().startswith("pin") and not re.search(r"\d", match["value"])


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0

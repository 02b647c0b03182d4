"""Finding keys, passwords and card numbers in text."""

import re

MASK = "[secret]"

_KEY = re.compile(
    r"""\b(?: (?:sk|pk|rk)[-_][\w-]{20,} | gh[pousr]_\w{30,} | github_pat_\w{30,} | hf_\w{30,} | xox[a-z]-[\w-]{10,}
            | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{35}
            | [\w-]{23,40}\.[\w-]{6}\.[\w-]{27,}            # a Discord token
            | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,} )          # a JSON web token
        | -----BEGIN[A-Z ]*PRIVATE\ KEY-----.*?(?:-----END[A-Z ]*-----|\Z)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_PASSWORD = re.compile(
    r"""\b(?:password|passwd|passphrase|passcode|pin|api[ _-]?key|token)\b
        (?:\ (?:for|to|on|at)(?:\ [\w.@'-]{1,40}){1,3})? (?:\ is:?\ |[ ]?[:=][ ]?)
        (?P<value>"[^"\n]{3,200}"|`[^`\n]{3,200}`|\S{3,200}(?<![.,;?]))""",
    re.VERBOSE | re.IGNORECASE,
)
_CARD = re.compile(r"(?<![\w.,/-])[3-6]\d{3}(?:[ -]?\d){11,12}(?![\w/]|[.,-]\d)")


def find_secrets(text: str) -> list[str]:
    passwords = (match["value"] for match in _PASSWORD.finditer(text) if not _is_another_kind_of_pin(match))
    return [
        *_KEY.findall(text),
        # "The password is wrong" and a story's "the password is swordfish" give nothing away.
        *(value for value in passwords if MASK not in value and not value.rstrip("!*)'").isalpha()),
        *(number for number in _CARD.findall(text) if _passes_luhn(number)),
    ]


def redact(text: str) -> str:
    for secret in sorted(find_secrets(text), key=len, reverse=True):
        text = text.replace(secret, MASK)
    return text


def _is_another_kind_of_pin(match: re.Match[str]) -> bool:
    return match[0].lower().startswith("pin") and not re.search(r"\d", match["value"])


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0

"""Taking out of a server's error whatever it repeats of the request."""

import re
from collections.abc import Iterable

GAP = "[…]"

_WORD = re.compile(r"[^\W_]+")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
# What stands between quotes, brackets, colons and full stops. An apostrophe inside a word is none of those.
_PHRASE = re.compile(r"""(?:[^"'`“”‘’«»()\[\]{}<>:=,;.]|(?<=\w)['’.](?=\w))+""")
_TELLING_LETTERS = 5  # two shorter words, such as "is not", stand in any two texts
_API_TERMS = {"user", "assistant", "system", "tool", "tools", "text", "error", "message", "type", "secret"}
_JOINING = {"and", "or", "in", "of", "to", "for", "is", "not", "with"}  # these stand between a server's quoted names


def without_quotations(said: str, sent: Iterable[str]) -> str:
    """Mask what is also in `sent`: words in a row, a phrase that is set apart, and any word that is not in ASCII.

    A lone English word in the server's own sentence stays, or little would be left to read.
    """
    said = _unescaped(said)
    source = f" {' '.join(_WORD.findall(_unescaped(' '.join(sent)).casefold()))} "
    found = list(_WORD.finditer(said))
    words = [match[0].casefold() for match in found]
    is_quoted = [not word.isascii() and word in source for word in words]

    def mark(start: int, end: int) -> None:
        if f" {' '.join(words[start:end])} " in source:
            is_quoted[start:end] = [True] * (end - start)

    for start in range(len(words) - 1):
        is_telling = max(map(len, words[start : start + 2])) >= _TELLING_LETTERS
        if (end := start + (2 if is_telling else 3)) <= len(words):
            mark(start, end)
    start = 0
    for phrase in _PHRASE.findall(said):
        end = start + len(_WORD.findall(phrase))
        if not (_API_TERMS | _JOINING).issuperset(words[start:end]):
            mark(start, end)
        start = end

    pieces, done = [], 0
    for index, match in enumerate(found):
        if is_quoted[index]:
            if not (index and is_quoted[index - 1]):
                pieces += [said[done : match.start()], GAP]
            done = match.end()
    return "".join([*pieces, said[done:]])


def _unescaped(text: str) -> str:
    plain = _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else " ", text)
    return "".join(one if one.isprintable() else " " for one in plain)

"""What somebody wants remembered, in their own words."""

import re

_ASKING = re.compile(
    r"""\b(?:
        (?:(?:can|could|will|would)\ you\ |i\ (?:want|need)\ you\ to\ )? (?:please\ )?
        (?: remember | memori[sz]e | (?:don['’]?t|do\ not|never)\ forget | (?:make|keep|take)\ a\ note | note | save
          | log | (?:write|jot)(?:\ (?:this|that|it))?\ down | (?:keep|bear)(?:\ (?:this|that))?\ in\ mind
          | for\ future\ reference )
        (?:\ down)? (?:\ (?:this|that|it|something))? (?:\ (?:for|about)\ me)? (?:,?\ please)?
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_CLAUSE_START = re.compile(
    r"(?:^|[,.:;!?—-]|\byou (?:to|should|must))\s*(?:(?:hey|hi|oh|ok|okay|and|also|so|just|now|btw|pls|always) )*$",
    re.IGNORECASE,
)
_OF_THEMSELF = re.compile(r"\b(?:i|im|ive|my|me|mine|we|our|us)\b", re.IGNORECASE)


def fact_in(text: str) -> str | None:
    """None unless it is about the speaker, since nothing is kept about anybody else."""
    if not (asking := next(filter(_asks, _ASKING.finditer(text)), None)):
        return None
    parts = (part.strip(" ,.:;!?-—") for part in (text[asking.end() :], text[: asking.start()]))
    return next((part for part in parts if " " in part and _OF_THEMSELF.search(part)), None)


def _asks(found: re.Match[str]) -> bool:
    """It opens a clause, or its several words close the line. Elsewhere it is part of the fact: "a log cabin"."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    return bool(_CLAUSE_START.search(before)) or (" " in found[0] and not after.strip(" .!?"))

"""What somebody wants remembered, in their own words."""

import re

_ASKING = re.compile(
    r"""\b(?:
        (?:(?:can|could|will|would)\ you\ |i\ (?:want|need)\ you\ to\ )? (?:please\ )?
        (?: remember | memori[sz]e | (?:don['’]?t|do\ not|never)\ forget | (?:make|keep|take)\ a\ note | note | save
          | log | (?:write|jot)(?:\ (?:this|that|it))?\ down | (?:keep|bear)(?:\ (?:this|that))?\ in\ mind
          | for\ future\ reference )
        (?:\ down)? (?:\ (?:this|that|it))? (?:\ (?:for|about)\ me)? (?:,?\ please)?
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_OF_THEMSELF = re.compile(r"\b(?:i|im|ive|my|me|mine|we|our|us)\b", re.IGNORECASE)


def fact_in(text: str) -> str | None:
    """None unless it is about the speaker, since nothing is kept about anybody else."""
    before, *after = _ASKING.split(text, maxsplit=1)
    parts = (part.strip(" ,.:;!?-—") for part in (*after, before)) if after else ()
    return next((part for part in parts if " " in part and _OF_THEMSELF.search(part)), None)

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
_SPEAKER_FIRST = re.compile(
    r"""(?:that\ )? (?:(?:on|in|at|every|since|from|after|before|next|last|this|today|tomorrow)\b[\w ]{0,24}?,?\ )?
        (?:i|im|ive|my|we|our)\b
      | (?:to\ )?call\ me\b | [\w ]+\ (?:is|are)\ my\ favou?rite\b""",
    re.VERBOSE | re.IGNORECASE,
)
_PERSON = r"""(?:\w*friend|mate|\w+mate|pal|buddy|bestie|bff|bf|gf|partner|wife|husband|spouse|fianc[eé]e?|ex|crush
    | (?:step|grand|god)?(?:mother|father|m[uoa]m(?:my)?|dad(?:dy)?|parent|sister|brother|son|daughter|child(?:ren)?)
    | kid|gran|granny|grand[mp]a|nan|sis|bro|sibling|twin|aunt(?:ie|y)?|uncle|cousin|niece|nephew|in-law
    | boss|manager|colleague|co-?worker|neighbou?r|landlord|landlady|tenant|teacher|tutor|student|coach|doctor|therapist
)s?"""
_OF_ANOTHER = re.compile(
    rf"""(?:^|[,.:;!?(—]\ ?|\b(?:that|and|but|because|since|so|when)\ ) (?:my|our)\ (?:\w+[ -]){{0,2}}{_PERSON}\b
      | \b(?:think|thought|know|believe|heard?|reckon|suspect|bet|sure|saw|caught|found\ out)\b
        \ (?:that\ )?(?:(?:my|our)\ (?:\w+[ -]){{0,2}}{_PERSON}|(?!i\b|my\b|we\b|how\b)\w+)\ \w+\ \w+
      | \b(?:he|she|who)\b
      | (?:[,.:;!?—]|\b(?:and|but|because))\ (?-i:[A-Z][a-z]+)(?:['’]s|\ (?:is|was|has|had|\w+ed|stole))\b
      | @""",
    re.VERBOSE | re.IGNORECASE,
)


def fact_in(text: str) -> str | None:
    """None unless the speaker is its subject throughout, since nothing is kept about anybody else."""
    if not (asking := next(filter(_asks, _ASKING.finditer(text)), None)):
        return None
    parts = (part.strip(" ,.:;!?-—") for part in (text[asking.end() :], text[: asking.start()]))
    return next((part for part in parts if " " in part and _is_of_the_speaker(part)), None)


def _is_of_the_speaker(fact: str) -> bool:
    """A "my" or a "me" is not enough: "my friend Ben is a thief", "Ben owes me money"."""
    return bool(_SPEAKER_FIRST.match(fact)) and not _OF_ANOTHER.search(fact)


def _asks(found: re.Match[str]) -> bool:
    """It opens a clause, or its several words close the line. Elsewhere it is part of the fact: "a log cabin"."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    return bool(_CLAUSE_START.search(before)) or (" " in found[0] and not after.strip(" .!?"))

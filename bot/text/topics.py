"""What a text is about, cheaply enough for every line of chat."""

import re
from functools import lru_cache

COMMON_WORDS = frozenset(
    """the and for you your that this with have not but are was can how what its just there then from they when will
    would should could about like does don any all one out get try use know need want some who has had her his him she
    our been were them than into too very why where which""".split()  # noqa: SIM905
)


@lru_cache(maxsize=1024)
def topic_of(text: str) -> frozenset[str]:
    """Rough stems of the words that carry meaning."""
    words = re.findall(r"\w{3,}", text.casefold())
    return frozenset(word.removesuffix("s")[:6] for word in words if word not in COMMON_WORDS)

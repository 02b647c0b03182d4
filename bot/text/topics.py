"""What a text is about, cheaply enough for every line of chat."""

import re
from functools import lru_cache

from bot.text.stop_words import STOP_WORDS

COMMON_WORDS = STOP_WORDS | {"don", "know", "like", "need", "try", "use", "want"}


@lru_cache(maxsize=1024)
def topic_of(text: str) -> frozenset[str]:
    """Rough stems of the words that carry meaning."""
    words = re.findall(r"\w{3,}", text.casefold())
    return frozenset(word.removesuffix("s")[:6] for word in words if word not in COMMON_WORDS)

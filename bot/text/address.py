"""A line without the name of whoever it is said to."""

import re
from collections.abc import Iterable


def without_address(text: str, names: Iterable[str]) -> str:
    """On one line. Only a name that opens or closes it goes, since any other is part of what is said."""
    text = " ".join(text.split())
    if not (name := "|".join(map(re.escape, sorted(names, key=len, reverse=True)))):
        return text
    opening, closing = rf"^(?:(?:hey|hi|ok|okay|oh),? )?@?(?:{name})[,:!.]? ", rf",? @?(?:{name})(?=[.!?]{{0,3}}$)"
    return re.sub(f"{opening}|{closing}", "", text, flags=re.IGNORECASE)

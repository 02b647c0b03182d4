"""One entry of a lorebook, as a form shows it and changes it."""

import re
from collections.abc import Sequence
from hashlib import sha256
from typing import Literal

from pydantic import ValidationError

from bot.controls.arguments import FORM_LIMIT
from bot.controls.results import RefusalError
from bot.personas import LoreEntry

Cue = Literal["words", "parts", "always", "never"]

_CUES: dict[Cue, dict[str, object]] = {
    "words": {"enabled": True, "constant": False, "whole_words": True},
    "parts": {"enabled": True, "constant": False, "whole_words": False},
    "always": {"enabled": True, "constant": True},
    "never": {"enabled": False},
}


def form_of(entry: LoreEntry) -> dict[str, str]:
    fields = {"keys": "\n".join(entry.keys), "content": entry.content, "name": entry.name}
    if max(map(len, fields.values())) > FORM_LIMIT:  # sending the form would cut it
        raise RefusalError.because("lore.too_long_for_form", most=FORM_LIMIT)
    return fields


def version_of(entry: LoreEntry) -> str:
    return sha256(entry.model_dump_json().encode()).hexdigest()[:16]


def edited(old: LoreEntry, *, keys: str | None, content: str | None, name: str | None, cue: Cue | None) -> LoreEntry:
    """What is None stays as it was."""
    changes: dict[str, object] = {key: to for key, to in {"content": content, "name": name}.items() if to is not None}
    if keys is not None and keys != "\n".join(old.keys):
        changes["keys"] = _keys(keys, old.keys)
    if cue:
        changes |= _CUES[cue]
    try:
        new = LoreEntry.model_validate(old.model_dump() | changes)
    except ValidationError as error:
        why = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise RefusalError.because("lore.bad_key", why=why, option="keys") from None
    if not new.content.strip():
        raise RefusalError.because("lore.no_content", option="content")
    return new


def _keys(text: str, old: Sequence[str]) -> list[str]:
    """One a line, or with commas between. A pattern, or a key that the entry had, stays whole, commas and all."""
    lines, whole = map(str.strip, text.splitlines()), set(old)
    keys = (key for line in lines for key in ([line] if line in whole or line[:1] == "/" else re.split("[,、]", line)))
    return list(filter(None, map(str.strip, keys)))

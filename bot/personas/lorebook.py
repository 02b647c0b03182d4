"""What a lorebook may hold."""

import json
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from bot.files import FileModel
from bot.personas.keys import as_pattern


def _searchable(key: str) -> str:
    as_pattern(key)
    return key


def _json_object(text: str) -> str:
    with suppress(ValueError, RecursionError):
        if isinstance(json.loads(text or "{}"), dict):
            return text
    raise ValueError("should be a JSON object, as the import wrote it. Correct it, or remove it")


CardData = Annotated[str, AfterValidator(_json_object)]
Key = Annotated[str, AfterValidator(_searchable)]
Count = Annotated[int, Field(ge=0)]


class LoreEntry(FileModel):
    keys: tuple[Key, ...] = ()
    """Any one of these words or phrases cues the entry. A key written /pattern/flags, in single quotes, is a regular
    expression with the flags i, m and s. With no keys, only constant or by_meaning brings the entry in."""
    content: str
    """What the persona is then told."""
    name: str = ""
    """A label for people. No model reads it."""
    secondary_keys: tuple[Key, ...] = ()
    """A further condition on the cue."""
    logic: Literal["and_any", "and_all", "not_any", "not_all"] = "and_any"
    """How many of the secondary keys must be there: one, all, none, or fewer than all."""
    constant: bool = False
    """It needs no cue, but still has to fit the budget."""
    enabled: bool = True
    """False sets the entry aside."""
    order: int = 100
    """A lower order comes earlier in the prompt."""
    priority: int | None = None
    """When not all fit, the lowest is left out first. By default, the order. On a tie, a persona's own entries beat
    shared ones."""
    case_sensitive: bool = False
    """Whether case and accents must match."""
    whole_words: bool = True
    """If false, a key is also found inside a longer word: dragon in dragons. That is always so in scripts without
    spaces, and a Korean key may be followed by particles."""
    scan_depth: Count | None = None
    """Replaces the persona's, for this entry."""
    by_meaning: bool | None = None
    """Whether a message that is clearly about it cues it too. By default, if it has keys."""
    card_data: CardData = ""
    """What else the entry held on a character card, as JSON, kept for export. No model reads it."""

    @property
    def is_found_by_meaning(self) -> bool:
        is_wanted = bool(self.keys) if self.by_meaning is None else self.by_meaning
        return is_wanted and self.enabled and bool(self.content) and not self.constant


class LoreSettings(FileModel):
    scan_depth: Count = 4
    """How many messages are searched for keys, counting back from the one being answered. A message that it quotes
    counts with it."""
    token_budget: Count = 600
    """The most tokens that the entries in one prompt may come to. Lore also never takes more than a fifth of
    PROMPT_TOKENS."""
    recursive: bool = False
    """Whether one entry's content can cue another, up to three steps."""
    by_meaning: bool = True
    """If false, only keys cue entries."""


class SharedLorebook(FileModel):
    lorebook: tuple[LoreEntry, ...] = ()
    """What the whole cast knows."""

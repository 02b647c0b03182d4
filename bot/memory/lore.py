"""The lorebook entries that a conversation cues, as a paragraph for the prompt."""

import asyncio
from collections.abc import Sequence
from functools import partial

import structlog

from bot.llm import estimate_tokens
from bot.personas import Casts, LoreEntry, Persona
from bot.personas.keys import Passage, as_pattern
from bot.personas.macros import expand
from bot.prompts import label, render
from bot.scenes import Scenes
from bot.turns import Turn

log = structlog.get_logger()

MAX_RECURSION = 3
MAX_SLOW_PATTERNS = 3  # in one turn; after that no pattern is tried, so a book full of them cannot stall a reply


class Lore:
    def __init__(self, casts: Casts, scenes: Scenes) -> None:
        self._casts = casts
        self._scenes = scenes

    async def brief(self, turn: Turn, persona: Persona, tokens: int) -> str:
        if not (entries := (*persona.lorebook, *self._casts.library.lorebook)):
            return ""
        earlier = [event.text for event in self._scenes[turn.room.id].before(turn.fragments)]
        latest = "\n".join(event.text for event in (turn.event.quote, turn.event, *turn.replies) if event)
        member = label(turn.event.author, self._casts.at(turn.room))
        cued = await asyncio.to_thread(_Scan([*earlier, latest], persona, member).cued, entries)
        contents = _fitting(cued, min(persona.lore.token_budget, tokens - estimate_tokens(render("lore", contents=()))))
        return render("lore", contents=contents) if contents else ""


class _Scan:
    def __init__(self, messages: Sequence[str], persona: Persona, member: str) -> None:
        self._expand = partial(expand, persona=persona, user=member)
        self._messages = [Passage(text) for text in reversed(messages)]
        self._contents: list[Passage] = []
        self._settings = persona.lore
        self._persona = persona.id
        self._slow: set[str] = set()

    def cued(self, entries: Sequence[LoreEntry]) -> list[LoreEntry]:
        """In the book's order, with their macros expanded."""
        waiting = {place: entry for place, entry in enumerate(entries) if entry.enabled and entry.content}
        found: list[int] = []
        for _ in range(1 + MAX_RECURSION):
            new = [place for place, entry in waiting.items() if entry.constant or self._cues(entry)]
            found += new
            if not new or not self._settings.recursive:
                break
            self._contents.append(Passage("\n".join(waiting.pop(place).content for place in new)))
        contents = ((entries[place], self._expand(entries[place].content).strip()) for place in sorted(found))
        return [entry.model_copy(update={"content": content}) for entry, content in contents if content]

    def _cues(self, entry: LoreEntry) -> bool:
        if not any(self._finds(key, entry) for key in entry.keys):
            return False
        if not (hits := [self._finds(key, entry) for key in entry.secondary_keys]):
            return True
        logics = {"and_any": any(hits), "and_all": all(hits), "not_any": not any(hits), "not_all": not all(hits)}
        return logics[entry.logic]

    def _finds(self, key: str, entry: LoreEntry) -> bool:
        if not as_pattern(key) and (expanded := self._expand(key)) != key:
            key = expanded.strip("/")  # so that a member's name never becomes a pattern
        if key in self._slow or (len(self._slow) >= MAX_SLOW_PATTERNS and as_pattern(key)):
            return False
        depth = self._settings.scan_depth if entry.scan_depth is None else entry.scan_depth
        passages = (*self._messages[:depth], *self._contents)
        try:
            return any(passage.has(key, case_sensitive=entry.case_sensitive) for passage in passages)
        except TimeoutError:
            self._slow.add(key)
            log.warning("lore.slow_pattern", persona=self._persona, pattern=key)
            return False


def _fitting(entries: Sequence[LoreEntry], tokens: int) -> list[str]:
    """Whole entries, chosen by priority and then put in order. One that is too long makes way for shorter ones."""
    orders: dict[str, int] = {}
    for entry in sorted(entries, key=lambda entry: -(entry.order if entry.priority is None else entry.priority)):
        cost = estimate_tokens(f"\n- {entry.content}")
        if cost <= tokens and entry.content not in orders:
            orders[entry.content] = entry.order
            tokens -= cost
    return sorted(orders, key=orders.__getitem__)

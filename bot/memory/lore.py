"""The lorebook entries that a conversation cues, as a paragraph for the prompt."""

import asyncio
from collections.abc import Sequence
from functools import partial
from itertools import islice

import structlog

from bot.llm import estimate_tokens
from bot.memory.lore_by_meaning import LoreByMeaning
from bot.memory.lore_fitting import cost, fitting
from bot.memory.moments import Moments
from bot.personas import Casts, LoreEntry, Persona
from bot.personas.keys import Passage, as_pattern
from bot.personas.lorebook import LoreSettings
from bot.personas.macros import Moment, expand
from bot.personas.names import as_a_word, fold, fold_text
from bot.prompts import label, render
from bot.scenes import Scenes
from bot.text.redaction import redact
from bot.turns import Turn
from bot.wording import say

log = structlog.get_logger()

MAX_RECURSION = 3
MOST_BY_MEANING = 2
MAX_SLOW_PATTERNS = 3  # in one turn; after that no pattern is tried, so a book full of them cannot stall a reply


class Lore:
    def __init__(
        self, casts: Casts, scenes: Scenes, meaning: LoreByMeaning | None = None, moments: Moments | None = None
    ) -> None:
        self._casts = casts
        self._scenes = scenes
        self._meaning = meaning
        self._moments = moments

    def prepare(self) -> None:
        library = self._casts.library
        own = [persona.lorebook for persona in library.personas if persona.lore.by_meaning]
        if self._meaning and any(books := [*own, library.lorebook] if own else []):
            self._meaning.prepare(books)

    async def brief(self, turn: Turn, persona: Persona, tokens: int) -> str:
        servers = self._casts.server_personas.lorebooks.of(turn.room.server)
        shared = (book.entries for book in servers if book.is_known(persona.id, turn.room))
        books = [persona.lorebook, *shared, self._casts.library.lorebook]
        if not (entries := [entry for book in books for entry in book]):
            return ""
        known = self._scenes.known(persona.id, self._scenes[turn.room.id].before(turn.fragments))
        earlier, replies = [event.text for event in known], self._scenes.known(persona.id, turn.replies)
        latest = "\n".join(event.text for event in (turn.event.quote, turn.event, *replies) if event)
        member = label(turn.event.author, self._casts.at(turn.room))
        scan = _Scan([*earlier, latest], persona, member, await self._moments.of(turn) if self._moments else None)
        cued = await asyncio.to_thread(scan.cued, entries)
        tokens = budget(persona.lore, tokens)
        contents = await asyncio.to_thread(fitting, cued, tokens, latest) if cued else []
        if alike := await self._alike(turn, persona, books):
            new = [entry for entry in await asyncio.to_thread(scan.allowed, alike) if entry.content not in contents]
            contents += await asyncio.to_thread(fitting, new, tokens - sum(map(cost, contents)), latest)
        if not contents:
            return ""
        turn.trace.add(notes=(say("lore.was_told", persona=persona.name, count=len(contents)),))
        return render("lore", contents=contents)

    async def _alike(self, turn: Turn, persona: Persona, books: Sequence[Sequence[LoreEntry]]) -> list[LoreEntry]:
        if not (self._meaning and persona.lore.by_meaning):
            return []
        message = without_names(redact((turn.route and turn.route.query) or turn.event.text), persona)
        return await self._meaning.alike(message, books) if any(map(str.isalpha, message)) else []


def budget(settings: LoreSettings, tokens: int) -> int:
    """What entries may come to, in a paragraph of that many tokens."""
    return min(settings.token_budget, tokens - estimate_tokens(render("lore", contents=())))


def without_names(message: str, persona: Persona) -> str:
    """Or any greeting by name would be like every entry about the persona."""
    for name in sorted(filter(None, map(fold, persona.names)), key=len, reverse=True):
        message = " ".join(_parts_between(name, message))
    return message.strip(" ,:@")


def _parts_between(name: str, message: str) -> list[str]:
    """As they were written, unless folding changes the message's length."""
    folded = fold_text(message)
    message = message if len(folded) == len(message) else folded
    edges = [0, *(edge for found in as_a_word(name).finditer(folded) for edge in found.span()), len(message)]
    return [message[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True)]


class _Scan:
    def __init__(self, messages: Sequence[str], persona: Persona, member: str, moment: Moment | None) -> None:
        self._expand = partial(expand, persona=persona, user=member, moment=moment)
        self._messages = [Passage(text) for text in reversed(messages)]
        self._contents: list[Passage] = []
        self._settings = persona.lore
        self._persona = persona.id
        self._slow: set[str] = set()
        self._cued: set[str] = set()  # their contents as written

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
        self._cued = {entries[place].content for place in found}
        contents = ((entries[place], self._expand(entries[place].content).strip()) for place in sorted(found))
        return [entry.model_copy(update={"content": content}) for entry, content in contents if content]

    def allowed(self, alike: Sequence[LoreEntry]) -> list[LoreEntry]:
        """The first few, ranked alike. Meaning stands in for an entry's keys, but for no other condition."""
        new = (entry for entry in alike if entry.content not in self._cued)
        met = (entry for entry in new if self._depth(entry) and self._meets_condition(entry))
        contents = ((entry.keys, self._expand(entry.content).strip()) for entry in islice(met, MOST_BY_MEANING))
        return [LoreEntry(keys=keys, content=content) for keys, content in contents if content]

    def _cues(self, entry: LoreEntry) -> bool:
        return any(self._finds(key, entry) for key in entry.keys) and self._meets_condition(entry)

    def _depth(self, entry: LoreEntry) -> int:
        return self._settings.scan_depth if entry.scan_depth is None else entry.scan_depth

    def _meets_condition(self, entry: LoreEntry) -> bool:
        if not (hits := [self._finds(key, entry) for key in entry.secondary_keys]):
            return True
        logics = {"and_any": any(hits), "and_all": all(hits), "not_any": not any(hits), "not_all": not all(hits)}
        return logics[entry.logic]

    def _finds(self, key: str, entry: LoreEntry) -> bool:
        if not as_pattern(key) and (expanded := self._expand(key)) != key:
            key = expanded.strip("/")  # so that a member's name never becomes a pattern
        if key in self._slow or (len(self._slow) >= MAX_SLOW_PATTERNS and as_pattern(key)):
            return False
        passages = (*self._messages[: self._depth(entry)], *self._contents)
        try:
            return any(
                passage.has(key, case_sensitive=entry.case_sensitive, whole_words=entry.whole_words)
                for passage in passages
            )
        except TimeoutError:
            self._slow.add(key)
            log.warning("lore.slow_pattern", persona=self._persona, pattern=key)
            return False

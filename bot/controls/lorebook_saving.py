"""What a server's shared lorebook must pass before it is stored: the limits, and the screen."""

import asyncio
from dataclasses import dataclass, field

from bot.clock import Clock
from bot.controls.commands import Caller
from bot.controls.results import RefusalError
from bot.controls.screening import objections
from bot.llm import Tag
from bot.personas import Persona
from bot.personas.cards.books import MAX_ENTRIES, MAX_PATTERN_SIZE
from bot.personas.keys import unrolled_size
from bot.personas.server_lorebooks import Lorebook, ServerLorebooks
from bot.traits.vetting import Screen

MAX_BOOKS = 10
MAX_SIZE = 400_000  # characters of one book, which bounds the calls that screening it takes


@dataclass
class LorebookSaver:
    books: ServerLorebooks
    clock: Clock
    screen: Screen | None
    _writing: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)

    async def save(self, caller: Caller, book: Lorebook, *, replacing: Lorebook | None = None) -> None:
        server = caller.room.server
        self._check_fits(server, book)  # before a model call is paid for
        tag = Tag(server=server, member=caller.author.id, persona="", purpose="persona screen")
        if self.screen and await objections(as_persona(book), as_persona(replacing), self.screen, tag):
            raise RefusalError.because("editing.screened_out", fields=["entries"])
        async with self._writing:
            if self.books.named(server, book.name) is not replacing:
                raise RefusalError.because("editing.changed_meanwhile", persona=book.name)
            self._check_fits(server, book)
            await self.books.keep(server, book, self.clock.now())

    async def change(self, caller: Caller, old: Lorebook, **changes: object) -> Lorebook:
        await self.save(caller, new := old.model_copy(update=changes), replacing=old)
        return new

    async def delete(self, server: str, name: str) -> None:
        async with self._writing:
            await self.books.delete(server, name)

    def _check_fits(self, server: str, book: Lorebook) -> None:
        if not self.books.named(server, book.name) and len(self.books.of(server)) >= MAX_BOOKS:
            raise RefusalError.because("lore.too_many", most=MAX_BOOKS)
        if (size := len(book.stored)) > MAX_SIZE or len(book.entries) > MAX_ENTRIES:
            raise RefusalError.because("lore.too_large", size=size, most=MAX_SIZE, entries=MAX_ENTRIES)
        keys = (key for entry in book.entries for key in (*entry.keys, *entry.secondary_keys))
        if sum(map(unrolled_size, keys)) > MAX_PATTERN_SIZE:
            raise RefusalError.because("lore.too_many_patterns")


def as_persona(book: Lorebook | None) -> Persona:
    """A book is screened and written as a persona's own is."""
    return Persona(name="lorebook", lorebook=book.entries if book else ())

"""Commands by which a server's managers keep lorebooks for its whole cast."""

import asyncio
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Any, Literal

from bot.clock import Clock
from bot.controls.arguments import FORM_LIMIT, persona_called
from bot.controls.commands import Caller, Option, command
from bot.controls.lore_entries import Cue, edited, form_of, version_of
from bot.controls.lorebook_saving import LorebookSaver, as_persona
from bot.controls.results import Done, Question, RefusalError, Result
from bot.controls.reviewing import entry_label, review_book
from bot.controls.uploads import card_in
from bot.events import Attachment
from bot.personas import Casts, LoreEntry, Persona
from bot.personas.cards import Card
from bot.personas.cards.books import MAX_ENTRIES, write_book
from bot.personas.lorebook import LoreSettings
from bot.personas.server_lorebooks import Lorebook
from bot.traits.vetting import Screen
from bot.venue import Button, File, Venue
from bot.wording import say

MAX_NAME = 40
PAGE = 25

Book = Annotated[str, Option("The lorebook's name", suggest="names", most=MAX_NAME)]
Upload = Annotated[Attachment, Option("A lorebook or world-info file, or a card that holds one")]
Who = Annotated[str | None, Option("Only these personas know it, with commas between", most=400)]
Where = Annotated[Literal["server", "channel"], Option("Known on the whole server, or only in this channel")]
Seen = Annotated[str | None, Option("The entry's `version` when you read it", most=64, for_programs=True)]


@dataclass(frozen=True, slots=True)
class BookLine:
    name: str
    entries: int
    personas: tuple[str, ...] | None  # None for everybody; empty once all who knew it are deleted
    room: str | None


@dataclass(frozen=True, kw_only=True)
class BookList(Result):
    code: str = "lore.list"
    books: tuple[BookLine, ...]


@dataclass(frozen=True, kw_only=True)
class BookPage(Result):
    code: str = "lore.page"
    book: BookLine
    entries: tuple[tuple[int, str, bool], ...]  # each one's number, its label, and whether it is enabled
    page: int
    pages: int
    warnings: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class EntryDetails(Result):
    code: str = "lore.entry"
    number: int
    entry: LoreEntry
    version: str = ""


@dataclass(frozen=True, kw_only=True)
class BookKept(Result):
    code: str = "lore.kept"
    book: BookLine
    warnings: tuple[str, ...]  # what will be cut, or can never be cued
    notes: tuple[str, ...] = ()  # from the file's reader
    from_card: str | None = None  # the character that was left out


@dataclass
class LorebookCommands:
    casts: Casts
    venue: Venue
    clock: Clock
    screen: Screen | None  # None where the utility model is too weak to judge
    prompt_tokens: Callable[..., int]  # as the gateway's

    def __post_init__(self) -> None:
        self._books = self.casts.server_personas.lorebooks
        self._saver = LorebookSaver(self._books, self.clock, self.screen)

    @command("lore list", rank="manager")
    async def list_books(self, caller: Caller) -> BookList:
        """List this server's shared lorebooks."""
        return BookList(books=tuple(self._line(caller, book) for book in self._books.of(caller.room.server)))

    @command("lore show", rank="manager")
    async def show(
        self,
        caller: Caller,
        book: Book,
        entry: Annotated[int | None, Option("The number of one entry to read", least=1, most=MAX_ENTRIES)] = None,
        page: Annotated[int, Option("Which page of the list of entries", least=1, most=MAX_ENTRIES)] = 1,
    ) -> BookPage | EntryDetails:
        """List a lorebook's entries, or read one."""
        found = self._named(caller, book)
        if entry:
            one = _entry(found, entry)
            return EntryDetails(number=entry, entry=one, version=version_of(one))
        pages = max(-(-len(found.entries) // PAGE), 1)
        start = ((page := min(page, pages)) - 1) * PAGE
        some = enumerate(found.entries[start : start + PAGE], start + 1)
        return BookPage(
            book=self._line(caller, found),
            entries=tuple((number, entry_label(one), one.enabled) for number, one in some),
            page=page,
            pages=pages,
            warnings=await self._warnings(caller, found),
        )

    @command("lore add", rank="manager")
    async def add(
        self,
        caller: Caller,
        file: Upload,
        name: Annotated[str | None, Option("What to call it; by default, as in the file", most=MAX_NAME)] = None,
        personas: Who = None,
        where: Where = "server",
    ) -> BookKept:
        """Give the cast a lorebook: facts about a world, which come up when their key words do."""
        scope = self._scope(caller, personas, where)
        return await self.share(caller, await card_in(file, self.venue), name or PurePath(file.name).stem, scope)

    @command("lore edit", rank="manager", prefill="as_it_is")
    async def edit(
        self,
        caller: Caller,
        book: Book,
        entry: Annotated[int | None, Option("Its number. Leave out to add one", least=1, most=MAX_ENTRIES)] = None,
        keys: Annotated[str | None, Option("Words that bring it up, one a line", most=FORM_LIMIT, in_form=True)] = None,
        content: Annotated[
            str | None, Option("What the cast is told when it comes up", most=FORM_LIMIT, in_form=True)
        ] = None,
        name: Annotated[str | None, Option("A label, which no model reads", most=FORM_LIMIT, in_form=True)] = None,
        cue: Annotated[
            Cue | None, Option("When it comes up: on its keys as whole words, inside words, always or never")
        ] = None,
        seen: Seen = None,
    ) -> BookKept:
        """Change one entry of a lorebook, or write a new one."""
        old = self._named(caller, book)
        was = _entry(old, entry, seen) if entry else LoreEntry(content="")
        new = edited(was, keys=keys, content=content, name=name, cue=cue)
        place = (entry or len(old.entries) + 1) - 1
        entries = (*old.entries[:place], new, *old.entries[place + 1 :])
        return await self._kept(caller, await self._saver.change(caller, old, entries=entries))

    @command("lore replace", rank="manager")
    async def replace(self, caller: Caller, book: Book, file: Upload) -> BookKept:
        """Replace all of a lorebook's entries with a file's. Who knows it stays the same."""
        old = self._named(caller, book)
        card = await card_in(file, self.venue)
        return await self._kept(caller, await self._saver.change(caller, old, entries=_entries_of(card)), card)

    @command("lore scope", rank="manager")
    async def scope(self, caller: Caller, book: Book, personas: Who = None, where: Where = "server") -> BookKept:
        """Say who knows a lorebook, and where. With neither, everybody does everywhere."""
        new = await self._saver.change(caller, self._named(caller, book), **self._scope(caller, personas, where))
        return await self._kept(caller, new)

    @command("lore export", rank="manager")
    async def export(self, caller: Caller, book: Book) -> Done:
        """Download a lorebook as a file."""
        found = self._named(caller, book)
        data = await asyncio.to_thread(write_book, as_persona(found), {"name": found.name})
        text = json.dumps({"spec": "lorebook_v3", "data": data}, indent=2, ensure_ascii=False)
        file = File(re.sub(r"\W+", "-", found.name) + ".json", text.encode())
        return Done("lore.exported", {"book": found.name}, files=(file,))

    @command("lore remove", rank="manager")
    async def remove(
        self,
        caller: Caller,
        book: Book,
        entry: Annotated[int | None, Option("Only the entry of this number", least=1, most=MAX_ENTRIES)] = None,
        sure: Annotated[bool, Option("Go ahead without being asked to confirm")] = False,
        seen: Seen = None,
    ) -> Done | Question:
        """Remove a lorebook, or one of its entries."""
        old = self._named(caller, book)
        if entry:
            gone = _entry(old, entry, seen)
            await self._saver.change(caller, old, entries=(*old.entries[: entry - 1], *old.entries[entry:]))
            return Done("lore.entry_removed", {"book": old.name, "entry": gone})
        if not sure:
            button = Button(say("lore.remove_button"), f'lore remove book="{old.name}" sure=yes')
            return Question("lore.confirm_remove", {"book": old.name}, buttons=(button,))
        await self._saver.delete(caller.room.server, old.name)
        return Done("lore.removed", {"book": old.name})

    async def share(self, caller: Caller, card: Card, name: str, scope: Mapping[str, Any]) -> BookKept:
        """Keep a file's entries as a new book."""
        if caller.room.is_members_dm:
            raise RefusalError.because("lore.not_in_dms")
        name = " ".join(re.sub(r'["“”]', "", name).split())[:MAX_NAME].strip() or "lore"  # it is quoted in commands
        if self._books.named(caller.room.server, name):
            raise RefusalError.because("lore.name_taken", book=name)
        await self._saver.save(caller, book := Lorebook(name=name, entries=_entries_of(card), **scope))
        return await self._kept(caller, book, card)

    async def names(self, caller: Caller, values: Mapping[str, Any]) -> list[str]:
        return [book.name for book in self._books.of(caller.room.server)]

    async def as_it_is(self, caller: Caller, values: Mapping[str, Any]) -> dict[str, str]:
        book = self._named(caller, values["book"])
        return form_of(_entry(book, values["entry"])) if values.get("entry") else {}

    def _named(self, caller: Caller, name: str) -> Lorebook:
        if book := self._books.named(caller.room.server, name):
            return book
        raise RefusalError.because("lore.unknown", names=[one.name for one in self._books.of(caller.room.server)])

    def _scope(self, caller: Caller, personas: str | None, where: str) -> dict[str, Any]:
        cast = self.casts.of(caller.room.server)
        ids = (persona_called(name.strip(), cast).id for name in (personas or "").split(",") if name.strip())
        room, room_name = (caller.room.id, caller.room.name) if where == "channel" else ("", "")
        return {"personas": tuple(dict.fromkeys(ids)), "room": room, "room_name": room_name}

    def _readers(self, caller: Caller, book: Lorebook) -> list[Persona]:
        return [one for one in self.casts.of(caller.room.server) if not book.personas or one.id in book.personas]

    def _line(self, caller: Caller, book: Lorebook) -> BookLine:
        names = tuple(one.name for one in self._readers(caller, book)) if book.personas else None
        return BookLine(book.name, len(book.entries), names, book.room_name if book.room else None)

    async def _warnings(self, caller: Caller, book: Lorebook) -> tuple[str, ...]:
        readers = [(one.lore, self.prompt_tokens(models=one.chat_model)) for one in self._readers(caller, book)]
        usual = [(LoreSettings(), self.prompt_tokens())]
        return tuple(await asyncio.to_thread(review_book, book.entries, readers or usual))

    async def _kept(self, caller: Caller, book: Lorebook, card: Card | None = None) -> BookKept:
        return BookKept(
            book=self._line(caller, book),
            warnings=await self._warnings(caller, book),
            notes=card.notes if card else (),
            from_card=card.persona.name if card and card.persona else None,
        )


def _entries_of(card: Card) -> tuple[LoreEntry, ...]:
    if not card.lorebook:
        raise RefusalError.because("lore.no_entries")
    return tuple(card.lorebook)


def _entry(book: Lorebook, number: int, seen: str | None = None) -> LoreEntry:
    if number > len(book.entries):
        raise RefusalError.because("lore.no_such_entry", book=book.name, count=len(book.entries))
    if seen and seen != version_of(book.entries[number - 1]):
        raise RefusalError.because("lore.changed_by_another")
    return book.entries[number - 1]

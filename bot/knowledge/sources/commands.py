"""The commands by which a manager adds, lists, searches and removes a server's documents."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

from bot.api import (
    WHOLE_SERVER,
    Attachment,
    Button,
    Caller,
    Clock,
    Done,
    Option,
    Question,
    Reach,
    RefusalError,
    Room,
    RoomId,
    command,
)
from bot.controls.arguments import persona_called
from bot.knowledge.audiences import Audiences, is_open
from bot.knowledge.finding.finder import LIKELY, RELATED, Finder, Query
from bot.knowledge.kinds import Document
from bot.knowledge.shelf import Shelf
from bot.knowledge.sources.adding import add_files
from bot.knowledge.sources.channels import Channels
from bot.knowledge.sources.intake import Intake
from bot.knowledge.sources.results import Added, Entry, Hit, Hits, Listing
from bot.knowledge.words import WORDS

LABEL_LENGTH = 80  # of a name in a suggestion, which must leave room for its number

_NUMBER = re.compile(r"(?:.* \()?(\d{1,18})\)?", re.DOTALL)


@dataclass
class KnowledgeCommands:
    shelf: Shelf
    finder: Finder
    audiences: Audiences
    intake: Intake
    channels: Channels | None  # where the front end can read them back
    clock: Clock

    @command("knowledge add", rank="manager")
    async def add(
        self,
        caller: Caller,
        file: Annotated[Attachment | None, Option("Markdown, text, HTML, PDF, Word, CSV, or a zip of them")] = None,
        page: Annotated[str | None, Option("The address of a web page", most=2000)] = None,
        channel: Annotated[RoomId | None, Option("A channel, forum or thread to store and follow")] = None,
        pins: Annotated[bool, Option("Only that channel's pinned messages")] = False,
        everyone: Annotated[bool, Option("For the whole server, and not only those who can read the channel")] = False,
        personas: Annotated[str, Option("Only these know it, with commas between", "persona_lists", most=200)] = "",
        sure: Annotated[bool, Option("Share a private channel without being asked again")] = False,
    ) -> Added | Question:
        """Give the cast a file, a web page or a channel to answer from."""
        if caller.room.is_members_dm:  # or anybody could fill the operator's disk
            raise RefusalError.because("sources.not_in_dms", WORDS)
        if [file, page, channel].count(None) != 2:
            raise RefusalError.because("sources.one_source", WORDS)
        if channel:
            return await self._follow(caller, channel, personas, only_pins=pins, is_for_all=everyone, is_sure=sure)
        if pins:
            raise RefusalError.because("sources.pins_need_channel", WORDS)
        blank = await self._blank(caller.room, personas, is_for_all=everyone)
        caller.progress(WORDS.say("sources.reading"))
        if file:
            read = await self.intake.file(file)
        else:
            read = await self.intake.page(page or "")
            blank = replace(blank, origin="page", address=read.manuscripts[0].sections[0].link)
        return await add_files(self.shelf, self.audiences, caller, blank, read)

    @command("knowledge list", rank="manager")
    async def show(self, caller: Caller) -> Listing:
        """The documents that the cast answers from, and who gets those answers."""
        entries = [
            Entry(
                number=one.id,
                name=one.name,
                origin=one.origin,
                passages=await self.shelf.size_of(one),
                added_at=one.at,
                readers=await self.audiences.of(one),
            )
            for one in await self._readable(caller)
        ]
        return Listing(documents=tuple(entries))

    @command("knowledge search", rank="manager")
    async def search(
        self, caller: Caller, question: Annotated[str, Option("The question, as a member would ask it", most=500)]
    ) -> Hits:
        """Try a question, and see which passages of the documents it finds. It costs no tokens."""
        if not (rooms := frozenset(one.room for one in await self._readable(caller))):
            raise RefusalError.because("sources.none", WORDS)
        finding = await self.finder.find(Query(question), Reach(server=caller.room.server, persona="", rooms=rooms))
        hits = (
            Hit(
                document=found.document.name,
                headings=found.excerpt.above,
                page=found.excerpt.page,
                link=found.excerpt.link,
                standing=found.excerpt.standing,
                confidence=found.confidence,
                is_related=found.confidence >= RELATED,
                is_likely=found.confidence >= LIKELY,
                text=found.excerpt.text,
            )
            for found in finding.passages
        )
        return Hits(confidence=finding.confidence, passages=tuple(hits))

    @command("knowledge remove", rank="manager")
    async def remove(self, caller: Caller, name: Annotated[str, Option("Its name or number", "labels")]) -> Done:
        """Have the cast forget a document, or stop following a channel."""
        documents, number = await self._readable(caller), _NUMBER.fullmatch(name)
        named = [one for one in documents if one.name.casefold() == name.casefold()]
        match named or [one for one in documents if number and one.id == int(number[1])]:
            case []:
                raise RefusalError.because("sources.unknown", WORDS)
            case [document]:
                await self.shelf.remove(document)
                return Done("sources.removed", {"name": document.name, "origin": document.origin}, catalogue=WORDS)
            case several:
                raise RefusalError.because("sources.ambiguous", WORDS, numbers=[one.id for one in several])

    async def labels(self, caller: Caller, values: Mapping[str, Any]) -> list[str]:
        return [f"{one.name[-LABEL_LENGTH:]} ({one.id})" for one in await self._readable(caller)]

    async def persona_lists(self, caller: Caller, values: Mapping[str, Any]) -> list[str]:
        """What is typed up to its last comma, with each further name."""
        before, comma, last = str(values.get("personas") or "").rpartition(",")
        lead = before + comma + " " * (last != last.lstrip() or bool(comma and not last))
        return [lead + one.name for one in self.audiences.casts.of(caller.room.server) if one.name not in before]

    async def _follow(
        self, caller: Caller, room_id: str, personas: str, *, only_pins: bool, is_for_all: bool, is_sure: bool
    ) -> Added | Question:
        if not self.channels:
            raise RefusalError.because("sources.no_channels", WORDS)
        room = await self.channels.readable(caller, room_id)
        # An open channel keeps its own audience, so that closing it later closes its passages too.
        widens = is_for_all and not is_open(room)
        blank = await self._blank(room, personas, is_for_all=widens)
        if widens and not is_sure:
            options = " pins=1" * only_pins + f' personas="{",".join(blank.personas)}"' * bool(blank.personas)
            button = Button(
                WORDS.say("sources.widen_button"), f"knowledge add channel={room.id} everyone=1 sure=1{options}"
            )
            return Question("sources.confirm_widening", {"name": room.name}, buttons=(button,), catalogue=WORDS)
        caller.progress(WORDS.say("sources.reading"))
        return await self.channels.follow(caller, blank, room, only_pins=only_pins)

    async def _readable(self, caller: Caller) -> list[Document]:
        return await self.audiences.readable(caller, await self.shelf.documents(caller.room.server))

    async def _blank(self, room: Room, personas: str, *, is_for_all: bool) -> Document:
        """A document with no name yet, which has this room's audience."""
        cast = self.audiences.casts.of(room.server)
        ids = {persona_called(name.strip(), cast).id for name in personas.split(",") if name.strip()}
        await self.audiences.visibility.note(room)
        home = WHOLE_SERVER if is_for_all else room.id
        return Document(server=room.server, room=home, at=self.clock.now(), text="", personas=sorted(ids))

"""A moderator's word on a question. Each is a record of its own, and is found through the excerpts made of it."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from bot.api import WHOLE_SERVER, Caller, Clock, Echo, Event, Kind, RefusalError, Room, Source, Visibility, clip, where
from bot.events import ANY_WORD
from bot.knowledge.kinds import Document, Passage, Standing
from bot.knowledge.shelf import Shelf
from bot.knowledge.words import WORDS
from bot.text.words import pieces

MAX_ANSWER = 4000  # characters: all that a form's field holds
QUESTION_TOKENS = 75  # of a member's, which may be a whole message


@dataclass(frozen=True, kw_only=True)
class Ruling(Kind):
    """Its text is the answer. It goes with its document, and is the server's unless it is somebody's message."""

    needs_source = False

    kind: str = "ruling"
    persona: str = ""
    account: str = ""
    is_confined: bool = False  # as its document is
    question: str = ""
    asked: Sequence[tuple[str | None, str | None]] = ()  # the sources of the question, where it is a member's
    message: str | None = None  # whose words the answer is
    corrects: str | None = None  # a persona's post
    link: str | None = None

    def without(self, words: Collection[str]) -> Self | None:
        return None if self.message else replace(self, question="", asked=())

    def after_edit(self, text: str, *, has_lost_words: bool) -> Self | None:
        return replace(self, text=text) if text.strip() else None


@dataclass
class Rulings:
    shelf: Shelf
    visibility: Visibility
    clock: Clock
    _writing: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def add(
        self,
        caller: Caller,
        question: str,
        answer: str,
        *,
        asked: Collection[Source] = (),
        room: Room | None = None,
        whole_server: bool = False,
        link: str | None = None,
        corrects: str | None = None,
    ) -> Ruling:
        """With the audience of `room`, by default the caller's. May raise RefusalError.

        `asked` are the messages that the question is quoted from. It goes with any of them, and the answer stays.
        """
        question = " ".join(question.split())
        question = clip(question, QUESTION_TOKENS) if asked else question
        blank = await self._blank(caller, room or caller.room, whole_server=whole_server)
        return await self._keep(
            replace(blank, text=answer, question=question, asked=list(asked), link=link, corrects=corrects)
        )

    async def add_message(self, caller: Caller, event: Event, link: str | None) -> Ruling:
        """One of the caller's room that has passed the admission. It follows its edits, and goes when it does."""
        blank, account = await self._blank(caller, caller.room), "" if event.author.persona else event.author.id
        echoes = frozenset(filter(_is_of_a_person, event.echoes))
        return await self._keep(
            replace(blank, text=event.text, message=event.id, account=account, echoes=echoes, link=link)
        )

    async def reword(self, old: Ruling, answer: str, question: str) -> Ruling:
        """The answer is now the moderator's own, and so is a question that they changed."""
        question = " ".join(question.split())
        asked = old.asked if question == old.question else ()
        new = replace(old, text=answer, question=question, asked=asked, account="", message=None, link=None)
        return await self._keep(replace(new, at=self.clock.now()), replacing=old.id)

    async def remove(self, ruling: Ruling) -> None:
        await self.shelf.records.erase(where.equal(id=ruling.id) | where.made_from(ruling.reference))
        await self.shelf.outdate_answers(ruling)

    async def on(self, server: str) -> list[Ruling]:
        """Newest first."""
        return await self.shelf.records.of(Ruling, server=server)

    async def numbered(self, server: str, number: int) -> Ruling | None:
        return next(iter(await self.shelf.records.of(Ruling, server=server, id=number)), None)

    async def follow(self, edited: Event) -> None:
        """A ruling has taken the new words of its message, but its excerpts went with the old ones.

        No moderator has vouched for what a member wrote there since, so that is hearsay until it is kept again.
        """
        records, author = self.shelf.records, edited.author
        staff = author.id if author.is_moderator or author.is_manager else ""
        for found in await records.picked(Ruling, where.drawn_from(events=[edited.id])):
            async with self._writing:
                if ruling := await records.with_echoes(found):
                    await records.erase(where.made_from(ruling.reference))
                    standing: Standing = "moderator" if ruling.account in ("", staff) else "member"
                    await self._shelve(ruling, await self._document_for(ruling), standing)

    def check(self, caller: Caller, room: Room, *, whole_server: bool = False) -> None:
        """Raise RefusalError unless the caller has a say there."""
        if caller.room.is_members_dm:
            raise RefusalError.because("rulings.not_in_dms", WORDS)
        if whole_server and not caller.is_manager:
            raise RefusalError.because("rulings.needs_manager", WORDS)
        if not caller.looks_after(room):
            raise RefusalError.because("rulings.not_your_channel", WORDS)

    async def _blank(self, caller: Caller, room: Room, *, whole_server: bool = False) -> Ruling:
        self.check(caller, room, whole_server=whole_server)
        await self.visibility.note(room)
        place, is_confined = WHOLE_SERVER if whole_server else room.id, not caller.moderates_server
        return Ruling(server=room.server, room=place, at=self.clock.now(), text="", is_confined=is_confined)

    async def _keep(self, ruling: Ruling, replacing: int = 0) -> Ruling:
        if not 0 < len(ruling.text.strip()) <= MAX_ANSWER:
            raise RefusalError.because("rulings.bad_length", WORDS, most=MAX_ANSWER)
        records = self.shelf.records
        echoes = [*ruling.echoes, *(Echo(ANY_WORD, *source) for source in ruling.asked)]
        async with self._writing:
            document = await self._document_for(ruling)
            earlier = await records.of(Ruling, server=ruling.server, room=ruling.room)
            sources = [Source(document.reference, None), *_own_sources(ruling)]
            (ruling,) = await records.keep(replace(ruling, id=0, sources=sources, echoes=echoes))
            try:
                await self._shelve(ruling, document)
            except Exception:
                await self.remove(ruling)
                raise
            for old in earlier:
                if old.id == replacing or _supersedes(ruling, old):
                    await self.remove(old)
        return ruling

    async def _document_for(self, ruling: Ruling) -> Document:
        for one in await self.shelf.documents(ruling.server):
            if (one.origin, one.room, one.is_confined) == ("moderators", ruling.room, ruling.is_confined):
                return one
        name = WORDS.say("rulings.document", is_confined=ruling.is_confined)
        blank = Document(server=ruling.server, room=ruling.room, at=ruling.at, text=name, origin="moderators")
        return await self.shelf.put(replace(blank, is_confined=ruling.is_confined), [])

    async def _shelve(self, ruling: Ruling, document: Document, standing: Standing = "moderator") -> None:
        """Under a member's question it is shelved twice, so that the answer is still found once the question goes."""
        echoed = {Source(one.event, one.account) for one in ruling.echoes if ruling.message}
        sources = (Source(ruling.reference, None), *echoed.union(_own_sources(ruling)))
        bare = Passage(text=ruling.text, link=ruling.link, standing=standing, sources=sources)
        passages = [bare]
        if ruling.question and ruling.asked:
            passages += [replace(bare, asked=(ruling.question,), sources=(*sources, *map(Source._make, ruling.asked)))]
        elif ruling.question:
            passages = [replace(bare, headings=(ruling.question,))]
        await self.shelf.extend(replace(document, at=ruling.at), passages)


def _is_of_a_person(echo: Echo) -> bool:
    """A post that a moderator has vouched for outlasts the document that it cited, but not a member's words."""
    return bool(echo.account) or not (echo.event or "").startswith("record:")


def _own_sources(ruling: Ruling) -> list[Source]:
    return [Source(ruling.message, ruling.account or None)] if ruling.message else []


def _supersedes(new: Ruling, old: Ruling) -> bool:
    """For two of one room. What holds in other rooms too is not for this one's moderator to undo."""
    if new.is_confined and not old.is_confined:
        return False
    if new.corrects and new.corrects == old.corrects:
        return True
    if new.message:
        return old.message == new.message
    return bool(words := pieces(new.question)) and words == pieces(old.question)

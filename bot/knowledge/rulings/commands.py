"""The ways in which moderators give rulings, and look after them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any

from bot.api import (
    WHOLE_SERVER,
    Amending,
    Button,
    Caller,
    Deferral,
    Done,
    Event,
    FindsMessages,
    Option,
    RefusalError,
    Room,
    Scenes,
    Source,
    Venue,
    clip,
    command,
    message_id,
)
from bot.controls.arguments import MAX_NUMBER
from bot.knowledge.rulings.rulings import MAX_ANSWER, Ruling, Rulings
from bot.knowledge.words import WORDS, Worded

LISTED, LISTED_TOKENS, MAX_QUESTION = 50, 40, 400

Message = Annotated[str, Option("A message's link or id", most=200, tidy=message_id)]
Number = Annotated[int, Option("Its number in /ruling list", least=1, most=MAX_NUMBER)]


@dataclass(frozen=True, slots=True, kw_only=True)
class ShownRuling:
    number: int
    at: datetime
    room: str  # empty for the whole server
    is_confined: bool
    question: str
    answer: str  # shortened, on one line
    whole_answer: str
    link: str | None


@dataclass(frozen=True, kw_only=True)
class RulingList(Worded):
    code: str = "rulings.list"
    rulings: tuple[ShownRuling, ...]
    more: int


@dataclass(frozen=True, kw_only=True)
class KeptRuling(Worded):
    code: str = "rulings.kept"
    ruling: ShownRuling


@dataclass
class RulingCommands:
    rulings: Rulings
    amending: Amending
    scenes: Scenes
    venue: Venue

    @command("correct", rank="moderator", menu="Correct this", prefill="post_as_it_is")
    async def correct(
        self,
        caller: Caller,
        message: Message,
        text: Annotated[str, Option("What it should have said", most=2000, in_form=True)],
    ) -> KeptRuling:
        """Correct a persona's message. The cast keeps the right answer as a ruling."""
        post = await self._post(caller, message)
        question = await self._admitted(caller.room, post.reply_to) if post.reply_to else None
        asked = [question] if question and not question.author.persona else []
        await self.amending.amend(post, text, WORDS.say("rulings.corrected_note"))
        ruling = await self.rulings.add(
            caller,
            "".join(one.text for one in asked),
            text,
            asked=[Source(one.id, one.author.id) for one in asked],
            link=self._link(post),
            corrects=post.id,
        )
        return _kept(ruling, "rulings.corrected")

    @command("ruling message", rank="moderator", menu="Add to knowledge")
    async def add_message(self, caller: Caller, message: Message) -> KeptRuling:
        """Keep a message as a ruling: an answer that outranks the documents. It follows edits and deletion."""
        self._check_here(caller)
        if not (event := await self._admitted(caller.room, message)):
            raise RefusalError.because("rulings.not_admitted", WORDS)
        return _kept(await self.rulings.add_message(caller, event, self._link(event)), "rulings.following")

    @command("ruling add", rank="moderator")
    async def add(
        self,
        caller: Caller,
        question: Annotated[str, Option("The question, as a member might ask it", most=MAX_QUESTION)],
        answer: Annotated[str, Option("The right answer", most=MAX_ANSWER)],
        whole_server: Annotated[bool, Option("For everybody, and not just this channel's readers")] = False,
    ) -> KeptRuling:
        """Give the answer to a question. It outranks the documents, and what members say."""
        return _kept(await self.rulings.add(caller, question, answer, whole_server=whole_server))

    @command("ruling list", rank="moderator")
    async def list_all(
        self, caller: Caller, containing: Annotated[str, Option("Only those with this text", most=100)] = ""
    ) -> RulingList:
        """Show the moderators' rulings, newest first."""
        rulings, wanted = await self.rulings.on(caller.room.server), containing.casefold()
        rooms = {key for key in {one.room for one in rulings} if await self._room_of(caller, key)}
        found = [one for one in rulings if one.room in rooms and wanted in f"{one.question}\n{one.text}".casefold()]
        return RulingList(rulings=tuple(map(_shown, found[:LISTED])), more=len(found[LISTED:]))

    @command("ruling replace", rank="moderator", prefill="ruling_as_it_is")
    async def reword(
        self,
        caller: Caller,
        number: Number,
        answer: Annotated[str, Option("The right answer", most=MAX_ANSWER, in_form=True)],
        question: Annotated[
            str | None, Option("The question, as a member might ask it", most=MAX_QUESTION, in_form=True)
        ] = None,
    ) -> KeptRuling:
        """Change a ruling's answer or its question."""
        old = await self._own(caller, number)
        return _kept(await self.rulings.reword(old, answer, old.question if question is None else question))

    @command("ruling remove", rank="moderator")
    async def remove(self, caller: Caller, number: Number) -> Done:
        """Remove one ruling."""
        await self.rulings.remove(await self._own(caller, number))
        return Done("rulings.removed", {"number": number}, catalogue=WORDS)

    async def keep_answer(self, caller: Caller, question: Deferral, answer: str) -> KeptRuling:
        """With the audience of the room in which it was asked."""
        if not (room := self.venue.room(question.room)):
            raise RefusalError.because("rulings.not_your_channel", WORDS)
        asked = {Source(question.event, question.account), *(Source(*echo[1:]) for echo in question.echoes)}
        return _kept(await self.rulings.add(caller, question.text, answer, asked=asked, room=room))

    async def post_as_it_is(self, caller: Caller, values: Mapping[str, Any]) -> dict[str, str]:
        return {"text": (await self._post(caller, values["message"])).text}

    async def ruling_as_it_is(self, caller: Caller, values: Mapping[str, Any]) -> dict[str, str]:
        ruling = await self._own(caller, values["number"])
        return {"answer": ruling.text, "question": ruling.question}

    async def _post(self, caller: Caller, post_id: str) -> Event:
        self._check_here(caller)
        return await self.amending.post(caller.room, post_id)

    def _check_here(self, caller: Caller) -> None:
        self.rulings.check(caller, caller.room)
        if not caller.may_read_back:
            raise RefusalError.because("insight.needs_history")

    async def _admitted(self, room: Room, event_id: str) -> Event | None:
        if event := self.scenes[room.id].find(event_id):
            return event
        found = await self.venue.message(room, event_id) if isinstance(self.venue, FindsMessages) else None
        return next(iter(await self.scenes.admission.sift([found] if found else [], in_scene=False)), None)

    def _link(self, event: Event) -> str | None:
        return self.venue.link_to(event.room, event.id) if isinstance(self.venue, FindsMessages) else None

    async def _room_of(self, caller: Caller, room_id: str) -> Room | None:
        """The one that it is judged by, if the caller can read that."""
        if room_id in (WHOLE_SERVER, caller.room.id):
            return caller.room
        room = await self.rulings.visibility.judge_of(caller.room.server, room_id)
        return room if caller.may_read(room) else None

    async def _own(self, caller: Caller, number: int) -> Ruling:
        ruling = await self.rulings.numbered(caller.room.server, number)
        if not ruling or not (room := await self._room_of(caller, ruling.room)):
            raise RefusalError.because("rulings.no_such_number", WORDS)
        self.rulings.check(caller, room, whole_server=ruling.room == WHOLE_SERVER)
        if not (ruling.is_confined or caller.moderates_server):
            raise RefusalError.because("rulings.holds_elsewhere", WORDS)
        return ruling


def _kept(ruling: Ruling, code: str = "rulings.kept") -> KeptRuling:
    remove = Button(WORDS.say("rulings.remove_button"), f"ruling remove number={ruling.id}")
    return KeptRuling(code=code, ruling=_shown(ruling), buttons=(remove,))


def _shown(ruling: Ruling) -> ShownRuling:
    return ShownRuling(
        number=ruling.id,
        at=datetime.fromtimestamp(ruling.at, UTC),
        room=ruling.room,
        is_confined=ruling.is_confined,
        question=ruling.question,
        answer=clip(" ".join(ruling.text.split()), LISTED_TOKENS),
        whole_answer=ruling.text,
        link=ruling.link,
    )

"""Commands on the questions that personas passed to the moderators."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from bot.controls.arguments import MAX_NUMBER
from bot.controls.commands import Caller, Option, command
from bot.controls.results import Done, RefusalError, Result, refusal_of
from bot.deliberation import Deferrals
from bot.events import Room
from bot.prompts import clip
from bot.store import WHOLE_SERVER, Choices, Record
from bot.store.kinds import Deferral
from bot.venue import Venue
from bot.wording import WordedError

Number = Annotated[int, Option("The question's number", least=1, most=MAX_NUMBER)]
Keeper = Callable[[Caller, Deferral, str], Awaitable[Result]]
"""Keeps a moderator's answer to a deferred question for later, or raises RefusalError."""


@dataclass(frozen=True, slots=True, kw_only=True)
class WaitingQuestion:
    number: int
    persona: str
    asker: str
    text: str
    notes: tuple[str, ...]
    # For a front end with more room than a message has:
    whole_text: str = ""
    whole_notes: tuple[str, ...] = ()
    room: str = ""
    at: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class WaitingList(Result):
    code: str = "deferred.list"
    questions: tuple[WaitingQuestion, ...]


@dataclass
class DeferredCommands:
    deferrals: Deferrals
    choices: Choices
    venue: Venue
    keepers: Sequence[Keeper] = ()

    @command("deferred list", rank="moderator")
    async def list_waiting(self, caller: Caller) -> WaitingList:
        """Show the questions that are waiting for a moderator."""
        return WaitingList(questions=tuple(map(_shown, reversed(await self._waiting(caller)))))

    @command("deferred answer", rank="moderator")
    async def answer(
        self,
        caller: Caller,
        number: Number,
        guidance: Annotated[str, Option("What the persona should say", most=1000)],
        keep: Annotated[bool, Option("Also keep the answer as knowledge, for the next who asks")] = False,
    ) -> Done:
        """Have the persona answer a waiting question, along your lines."""
        question = await self._settle(caller, number, guidance)
        if not (keep and self.keepers):
            return Done("deferred.will_answer")
        results = [await _kept_by(keeper, caller, question, guidance) for keeper in self.keepers]
        keeping = [{"is_kept": one.outcome == "done", "text": one.text} for one in results]
        buttons = tuple(button for one in results for button in one.buttons)
        return Done("deferred.will_answer_and_kept", {"keeping": keeping}, buttons=buttons)

    @command("deferred dismiss", rank="moderator")
    async def dismiss(self, caller: Caller, number: Number) -> Done:
        """Drop a waiting question without an answer."""
        await self._settle(caller, number, None)
        return Done("deferred.dismissed")

    @command("deferred channel", rank="manager")
    async def channel(
        self, caller: Caller, on: Annotated[bool, Option("False stops posting them here")] = True
    ) -> Done:
        """Post each deferred question in this private channel, if all who read here could read its channel."""
        if on and not is_private(caller.room):
            raise RefusalError.because("deferred.channel_is_public")
        room_id = caller.room.id if on else None
        await self.choices.change(caller.room.server, WHOLE_SERVER, lambda _: {"deferral_room": room_id})
        return Done("deferred.posting_here", {"channel": caller.room.name}) if on else Done("deferred.not_posting")

    async def _settle(self, caller: Caller, number: int, guidance: str | None) -> Deferral:
        question = next((one for one in await self._waiting(caller) if one.id == number), None)
        question = question and await self.deferrals.with_echoes(question)
        if not question or not await self.deferrals.settle(question, caller.author.label, guidance):
            raise RefusalError.because("deferred.not_waiting")
        return question

    async def _waiting(self, caller: Caller) -> list[Deferral]:
        """The moderator of one channel sees nothing from a channel that they cannot read."""
        return [
            one
            for one in await self.deferrals.waiting(caller.room.server)
            if caller.is_manager or one.room == caller.room.id or caller.may_read(self.venue.room(one.room))
        ]


def is_private(room: Room) -> bool:
    return room.audience.sealed or not room.audience.admits(set())


async def _kept_by(keeper: Keeper, caller: Caller, question: Deferral, answer: str) -> Result:
    """The question is answered by now, which a refusal must not hide."""
    try:
        return await keeper(caller, question, answer)
    except WordedError as error:
        return refusal_of(error)


def _shown(question: Record) -> WaitingQuestion:
    details = question.details
    return WaitingQuestion(
        number=question.id,
        persona=details["asked"],
        asker=details["character"] or details["name"],
        text=clip(question.text, 160),
        notes=tuple(clip(note, 70) for note in details["notes"]),
        whole_text=question.text,
        whole_notes=tuple(details["notes"]),
        room=question.room,
        at=datetime.fromtimestamp(question.at, UTC),
    )

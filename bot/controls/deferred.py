"""Commands on the questions that personas passed to the moderators."""

from dataclasses import dataclass
from typing import Annotated

from bot.controls.commands import Caller, Option, command
from bot.controls.results import Done, RefusalError, Result
from bot.deliberation import Deferrals
from bot.prompts import clip
from bot.store import WHOLE_SERVER, Choices, Record
from bot.venue import Venue

Number = Annotated[int, Option("The question's number", least=1, most=2**53 - 1)]


@dataclass(frozen=True, slots=True, kw_only=True)
class WaitingQuestion:
    number: int
    persona: str
    asker: str
    text: str
    notes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class WaitingList(Result):
    code: str = "deferred.list"
    questions: tuple[WaitingQuestion, ...]


@dataclass
class DeferredCommands:
    deferrals: Deferrals
    choices: Choices
    venue: Venue

    @command("deferred list", rank="moderator")
    async def list_waiting(self, caller: Caller) -> WaitingList:
        """Show the questions that are waiting for a moderator."""
        return WaitingList(questions=tuple(map(_shown, reversed(await self._waiting(caller)))))

    @command("deferred answer", rank="moderator")
    async def answer(
        self, caller: Caller, number: Number, guidance: Annotated[str, Option("What the persona should say", most=1000)]
    ) -> Done:
        """Have the persona answer a waiting question, along your lines."""
        await self._settle(caller, number, guidance)
        return Done("deferred.will_answer")

    @command("deferred dismiss", rank="moderator")
    async def dismiss(self, caller: Caller, number: Number) -> Done:
        """Drop a waiting question without an answer."""
        await self._settle(caller, number, None)
        return Done("deferred.dismissed")

    @command("deferred channel", rank="manager")
    async def channel(self, caller: Caller, on: Annotated[bool, Option("No stops the posting")] = True) -> Done:
        """Post each deferred question in this private channel, if all who read here could read its channel."""
        if on and caller.room.audience.admits(set()) and not caller.room.audience.sealed:
            raise RefusalError.because("deferred.channel_is_public")
        room_id = caller.room.id if on else None
        await self.choices.change(caller.room.server, WHOLE_SERVER, lambda _: {"deferral_room": room_id})
        return Done("deferred.posting_here" if on else "deferred.not_posting")

    async def _settle(self, caller: Caller, number: int, guidance: str | None) -> None:
        question = next((one for one in await self._waiting(caller) if one.id == number), None)
        if not question or not await self.deferrals.settle(question, caller.author.label, guidance):
            raise RefusalError.because("deferred.not_waiting")

    async def _waiting(self, caller: Caller) -> list[Record]:
        """The moderator of one channel sees nothing from a channel that they cannot read."""
        server, author = caller.room.server, caller.author

        def may_read(room_id: str) -> bool:
            audience = room.audience if (room := self.venue.room(room_id)) else None
            return bool(audience and not audience.sealed and audience.admits({author.id, *author.roles}))

        waiting = await self.deferrals.waiting(server)
        return [one for one in waiting if caller.is_manager or one.room == caller.room.id or may_read(one.room)]


def _shown(question: Record) -> WaitingQuestion:
    details = question.details
    return WaitingQuestion(
        number=question.id,
        persona=details["asked"],
        asker=details["character"] or details["name"],
        text=clip(question.text, 160),
        notes=tuple(clip(note, 70) for note in details["notes"]),
    )

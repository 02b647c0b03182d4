"""Commands on the questions that personas passed to the moderators."""

from dataclasses import dataclass
from typing import Annotated

from bot.controls.commands import Answer, Caller, Option, RefusalError, command
from bot.deliberation import Deferrals
from bot.deliberation.deferrals import describe
from bot.store import WHOLE_SERVER, Choices, Record
from bot.venue import Venue

Number = Annotated[int, Option("The question's number", least=1, most=2**53 - 1)]


@dataclass
class DeferredCommands:
    deferrals: Deferrals
    choices: Choices
    venue: Venue

    @command("deferred list", rank="moderator")
    async def list_waiting(self, caller: Caller) -> Answer:
        """Show the questions that are waiting for a moderator."""
        return Answer("\n".join(map(describe, reversed(await self._waiting(caller)))) or "No question is waiting.")

    @command("deferred answer", rank="moderator")
    async def answer(
        self, caller: Caller, number: Number, guidance: Annotated[str, Option("What the persona should say", most=1000)]
    ) -> Answer:
        """Have the persona answer a waiting question, along your lines."""
        await self._settle(caller, number, guidance)
        return Answer("The persona will answer where it was asked.")

    @command("deferred dismiss", rank="moderator")
    async def dismiss(self, caller: Caller, number: Number) -> Answer:
        """Drop a waiting question without an answer."""
        await self._settle(caller, number, None)
        return Answer("Dismissed.")

    @command("deferred channel", rank="manager")
    async def channel(self, caller: Caller, on: Annotated[bool, Option("No stops the posting")] = True) -> Answer:
        """Post deferred questions in this channel. They may come from any channel, so pick a private one."""
        room_id = caller.room.id if on else None
        await self.choices.change(caller.room.server, WHOLE_SERVER, lambda _: {"deferral_room": room_id})
        return Answer("Deferred questions will be posted here." if on else "They are now only in /deferred list.")

    async def _settle(self, caller: Caller, number: int, guidance: str | None) -> None:
        question = next((one for one in await self._waiting(caller) if one.id == number), None)
        if not question or not await self.deferrals.settle(question, caller.author.label, guidance):
            raise RefusalError("No question with that number is waiting. It may have been answered, or have lapsed.")

    async def _waiting(self, caller: Caller) -> list[Record]:
        """The moderator of one channel sees nothing from a channel that they cannot read."""
        server, author = caller.room.server, caller.author
        sees_all = caller.is_manager or caller.room.id == self.choices.own(server).deferral_room

        def may_read(room_id: str) -> bool:
            audience = room.audience if (room := self.venue.room(room_id)) else None
            return bool(audience and not audience.sealed and audience.admits({author.id, *author.roles}))

        waiting = await self.deferrals.waiting(server)
        return [one for one in waiting if sees_all or one.room == caller.room.id or may_read(one.room)]

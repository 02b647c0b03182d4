"""Questions that wait for a moderator."""

from collections.abc import Sequence
from contextlib import suppress

import structlog
from cachetools import TTLCache

from bot.clock import DAY, HOUR
from bot.errors import OutdatedError
from bot.events import Room
from bot.llm import ToolCall
from bot.personas import MAX_ROOMS, Persona
from bot.prompts import clip
from bot.scheduler import Scheduler
from bot.store import Choices, Record, Records, where
from bot.store.kinds import Deferral, ModeratorsAnswer
from bot.turns import Evaluation, Turn
from bot.venue import Button, Post, Venue, VenueError
from bot.wording import say

log = structlog.get_logger()

LAPSE_SECONDS = 7 * DAY
MAX_PER_MEMBER, MAX_PER_SERVER = 3, 50


class Deferrals:
    def __init__(self, records: Records, choices: Choices, scheduler: Scheduler, venue: Venue) -> None:
        self._records = records
        self._choices = choices
        self._scheduler = scheduler
        self._venue = venue
        # The servers and evaluators whose failure the moderators heard of in the last hour.
        self._reported: TTLCache[tuple[str, str], bool] = TTLCache(MAX_ROOMS, HOUR, scheduler.clock.now)
        scheduler.on_timer(Deferral.kind, self._lapse)

    async def defer(
        self, turn: Turn, persona: Persona, findings: Sequence[Evaluation], call: ToolCall | None
    ) -> Deferral | None:
        """The question as it now waits, or None if too many are waiting already."""
        event, waiting = turn.event, await self.waiting(turn.room.server)
        if filed := next((one for one in waiting if one.event == event.id), None):
            return filed  # this is a reroll, or a second persona
        if len(waiting) >= MAX_PER_SERVER or sum(one.account == event.author.id for one in waiting) >= MAX_PER_MEMBER:
            return None
        turn.life.commit()
        notes = [*([say("deferred.wanted_tool", tool=call.name)] if call else []), *map(str, findings)]
        question = turn.sourced(Deferral.to(event, persona.id, event.text, notes=notes, asked=persona.name))
        question = await self._scheduler.set_timer(self._scheduler.clock.now() + LAPSE_SECONDS, question)
        ethics = findings[0]
        if ethics.verdict is not None or self._is_news(turn.room, ethics):
            answer = Button(say("deferred.answer_button"), f"deferred answer number={question.id}")
            dismiss = Button(say("deferred.dismiss_button"), f"deferred dismiss number={question.id}")
            keep = Button(say("deferred.keep_button"), f"{answer.command} keep=yes")
            self._tell(
                turn.room.server, Post(text=describe(question), buttons=(answer, dismiss, keep)), quoting=turn.room
            )
        return question

    def report_failures(self, room: Room, findings: Sequence[Evaluation]) -> None:
        for finding in findings:
            if finding.verdict is None and self._is_news(room, finding):
                self._tell(room.server, Post(text=say("deferred.evaluator_failing", evaluator=finding.title)))

    async def waiting(self, server: str) -> list[Deferral]:
        return await self._records.of(Deferral, server=server)

    async def with_echoes(self, question: Deferral) -> Deferral | None:
        """None if it no longer waits."""
        return await self._records.with_echoes(question)

    async def settle(self, question: Record, moderator: str, guidance: str | None) -> bool:
        """Answer with this guidance, or with None dismiss. False if somebody else got there first."""
        if guidance:
            is_settled = await self._answer(Deferral.read(**question.columns()), guidance)
        else:
            is_settled = bool(await self._records.erase(where.equal(id=question.id)))
        if is_settled:
            code = "deferred.answered_by" if guidance else "deferred.dismissed_by"
            text = say(code, moderator=moderator, number=question.id)
            self._tell(question.server, Post(text=text, is_small_print=True))
        return is_settled

    async def _answer(self, question: Deferral, guidance: str) -> bool:
        with suppress(OutdatedError):
            if whole := await self._records.with_echoes(question):
                return await self._scheduler.replace_timer(question, ModeratorsAnswer.giving(guidance, whole))
        return False

    def _is_news(self, room: Room, failure: Evaluation) -> bool:
        if (key := (room.server, failure.evaluator)) in self._reported:
            return False
        self._reported[key] = True
        return True

    def _tell(self, server: str, post: Post, quoting: Room | None = None) -> None:
        """A question is posted only where everybody who reads could also read its own room."""

        async def send(room: Room) -> None:
            try:
                await self._venue.post(room, post)
            except VenueError as error:
                log.warning("deferral.unposted", room=room.id, cause=str(error))

        room_id = self._choices.own(server).deferral_room
        if not room_id or not (room := self._venue.room(room_id)):
            return
        if not quoting or quoting.id == room.id or room.audience.is_within(quoting.audience):
            self._scheduler.soon(send(room))

    async def _lapse(self, question: Deferral) -> None:
        self._tell(question.server, Post(text=say("deferred.lapsed", number=question.id), is_small_print=True))


def describe(question: Deferral) -> str:
    return say(
        "deferred.question",
        number=question.id,
        persona=question.asked,
        asker=question.character or question.name,
        text=clip(question.text, 160),
        notes=[clip(note, 70) for note in question.notes],
    )

"""Questions that wait for a moderator."""

from collections.abc import Callable, Sequence

import structlog
from cachetools import TTLCache

from bot.clock import DAY, HOUR
from bot.events import Room
from bot.llm import ToolCall
from bot.personas import MAX_ROOMS, Persona
from bot.prompts import clip, render
from bot.scenes import Evaluation, ScheduledTurn, Turn, bookmark
from bot.scheduler import Job, Scheduler
from bot.store import Choices, Record, Records, tables
from bot.venue import Button, Post, Venue, VenueError

log = structlog.get_logger()

DEFERRAL = "deferral"
LAPSE_SECONDS = 7 * DAY
MAX_PER_MEMBER, MAX_PER_SERVER = 3, 50

_PASSED_ON = "Passed to the moderators as question {}."


class Deferrals:
    def __init__(
        self,
        records: Records,
        choices: Choices,
        scheduler: Scheduler,
        venue: Venue,
        run_errand: Callable[[ScheduledTurn], Job],
    ) -> None:
        self._records = records
        self._choices = choices
        self._scheduler = scheduler
        self._venue = venue
        self._run_errand = run_errand
        # The servers and evaluators whose failure the moderators heard of in the last hour.
        self._reported: TTLCache[tuple[str, str], bool] = TTLCache(MAX_ROOMS, HOUR, scheduler.clock.now)
        scheduler.on_timer(DEFERRAL, self._lapse)

    async def defer(self, turn: Turn, persona: Persona, findings: Sequence[Evaluation], call: ToolCall | None) -> bool:
        """False if too many are waiting already."""
        waiting = await self.waiting(turn.room.server)
        if filed := next((one for one in waiting if one.details["event"] == turn.event.id), None):
            turn.footnotes.append(_PASSED_ON.format(filed.id))  # this is a reroll, or a second persona
            return True
        if (
            len(waiting) >= MAX_PER_SERVER
            or sum(one.account == turn.event.author.id for one in waiting) >= MAX_PER_MEMBER
        ):
            return False
        turn.is_committed = True
        notes = [*([f"It wanted to use the tool {call.name}."] if call else []), *map(str, findings)]
        question = bookmark(DEFERRAL, turn.event, persona.id, turn.event.text, notes=notes, asked=persona.name)
        question = await self._scheduler.set_timer(self._scheduler.clock.now() + LAPSE_SECONDS, question)
        turn.footnotes.append(_PASSED_ON.format(question.id))
        ethics = findings[0]
        if ethics.verdict is not None or self._is_news(turn.room, ethics):
            buttons = (Button(verb.title(), f"deferred {verb} number={question.id}") for verb in ("answer", "dismiss"))
            self._tell(turn.room.server, Post(text=describe(question), buttons=tuple(buttons)))
        return True

    def report_failures(self, room: Room, findings: Sequence[Evaluation]) -> None:
        for finding in findings:
            if finding.verdict is None and self._is_news(room, finding):
                text = f"The {finding.title} evaluator is failing, so hard questions are being decided without it."
                self._tell(room.server, Post(text=text))

    async def waiting(self, server: str) -> list[Record]:
        return await self._records.find(kind=DEFERRAL, server=server)

    async def settle(self, question: Record, moderator: str, guidance: str | None) -> bool:
        """Answer with this guidance, or with None dismiss. False if somebody else got there first."""
        if not await self._records.erase(tables.records.c.id == question.id):
            return False
        outcome = "answered" if guidance else "dismissed"
        self._tell(question.server, Post(text=f"{moderator} {outcome} question {question.id}.", is_small_print=True))
        if guidance:
            plain = f"The moderators' answer to your question: {guidance}"
            errand = ScheduledTurn(
                question, "a moderator answered", render("moderators_answer", guidance=guidance), plain
            )
            self._scheduler.soon(self._run_errand(errand))
        return True

    def _is_news(self, room: Room, failure: Evaluation) -> bool:
        if (key := (room.server, failure.evaluator)) in self._reported:
            return False
        self._reported[key] = True
        return True

    def _tell(self, server: str, post: Post) -> None:
        async def send(room: Room) -> None:
            try:
                await self._venue.post(room, post)
            except VenueError as error:
                log.warning("deferral.unposted", room=room.id, cause=str(error))

        if (room_id := self._choices.own(server).deferral_room) and (room := self._venue.room(room_id)):
            self._scheduler.soon(send(room))

    async def _lapse(self, question: Record) -> None:
        self._tell(question.server, Post(text=f"Question {question.id} lapsed unanswered.", is_small_print=True))


def describe(question: Record) -> str:
    """The member's words and the evaluators' stand in a code block, where none can pass for ours."""
    details = question.details
    asked = f"{details['character'] or details['name']}: {clip(question.text, 160)}"
    body = "\n".join([asked, "", *(clip(note, 70) for note in details["notes"])]).replace("`", "'")
    return f"**Question {question.id}**, to {details['asked']}\n```\n{body}\n```"

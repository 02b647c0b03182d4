"""The way of a message: hear, attend, route, answer, and then the after-work."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import structlog

from bot.attention import Attention
from bot.clock import deadline
from bot.events import Event
from bot.routing import Router
from bot.scenes import Journal, Proxies, Retractions, Scenes, Turn, Turns
from bot.scheduler import Job, Scheduler
from bot.speech import Notices, Voice

log = structlog.get_logger()

MAX_UNSTORED = 1000  # answered turns that wait for the database; any more are not kept


@dataclass
class Engine:
    proxies: Proxies
    scenes: Scenes
    turns: Turns
    attention: Attention
    router: Router
    voice: Voice
    notices: Notices
    journal: Journal
    scheduler: Scheduler
    afterwork: Sequence[Callable[[Turn], Job]]

    def __post_init__(self) -> None:
        self.turns.take = self._take
        self._retractions = Retractions(self.journal, self.scheduler)
        self._unstored = 0

    async def hear(self, event: Event) -> None:
        event, original = self.proxies.unmask(event)
        heard = await self.scenes.add(event)
        if original:  # a proxy's repost takes over the turn of the message that it replaces
            was_taken_up = self.scenes.supersede(original, event)
            await self._revise(event.room.id, [original.id], heard)
            if heard and not was_taken_up:
                await self._attend([heard], is_new=False)
        elif heard:
            await self._attend([*self.turns.continued_by(heard), heard], is_new=True)

    async def edited(self, event: Event) -> None:
        await self._revise(event.room.id, [event.id], await self.scenes.update(event))
        await self._retractions.add([event.id])

    async def deleted(self, room_id: str, event_ids: Collection[str]) -> None:
        self.scenes[room_id].delete(event_ids)
        await self._revise(room_id, event_ids, None)
        await self._retractions.add(event_ids)

    async def _revise(self, room_id: str, event_ids: Collection[str], new: Event | None) -> None:
        for fragments in self.turns.withdraw(room_id, event_ids):
            if left := [kept for old in fragments if (kept := new if old.id in event_ids else old)]:
                await self._attend(left, is_new=False)

    async def _attend(self, fragments: Sequence[Event], *, is_new: bool) -> None:
        await self.attention.consider(fragments, self._start, is_new=is_new)

    def _start(self, turn: Turn) -> None:
        turn.not_before = self.scheduler.clock.now() + self.proxies.hold(turn.event)
        self.turns.add(turn)

    async def _take(self, turn: Turn) -> None:
        began = self.scheduler.clock.now()
        try:
            async with deadline(self.scheduler.clock, turn.deadline):
                await self.scenes.fill(turn.room)
                await self.attention.ask_gate(turn)
                for persona in self.attention.speakers(turn):
                    async with self.voice.speaking(turn, persona) as speech:
                        await speech.finish(await self.router.answer(turn, persona))
                    self.notices.all_well(turn)
        except Exception as error:
            await self.notices.explain(turn, error)
        finally:
            trace = turn.trace
            trace.seconds = round(self.scheduler.clock.now() - began, 2)
            if turn.replies:
                log.info("turn.answered", route=trace.route, seconds=trace.seconds, text=turn.event.text)
                self.scheduler.soon(self._afterwards(turn))

    async def _afterwards(self, turn: Turn) -> None:
        if self._unstored >= MAX_UNSTORED:
            log.warning("turn.not_stored")
            return
        self._unstored += 1
        try:
            await self.journal.note(turn)
        finally:
            self._unstored -= 1
        if turn.origin == "message" and turn.is_kept and not turn.is_rejected:
            for work in self.afterwork:
                self.scheduler.soon(work(turn))

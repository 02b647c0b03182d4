"""The way of a message: hear, attend, route, answer, and then the after-work."""

from collections.abc import Collection
from dataclasses import dataclass

from bot.attention import Attention
from bot.clock import Clock, deadline
from bot.events import Event
from bot.routing import Router
from bot.scenes import Afterwork, Proxies, Retractions, Scenes, Turn, Turns
from bot.speech import Notices, Voice


@dataclass
class Engine:
    proxies: Proxies
    scenes: Scenes
    attention: Attention
    turns: Turns
    router: Router
    voice: Voice
    notices: Notices
    afterwork: Afterwork
    retractions: Retractions
    clock: Clock

    def __post_init__(self) -> None:
        self.turns.take = self._take

    async def hear(self, event: Event) -> None:
        event, original = self.proxies.unmask(event)
        if heard := await self.scenes.add(event):
            await self.attention.meet(heard)
        if original:  # a proxy's repost takes over the turn of the message that it replaces
            was_taken_up = self.scenes.supersede(original, event)
            self._start_again(event.room.id, [original.id], heard)
            heard = None if was_taken_up else heard
        if heard:
            self.attention.consider([*self.turns.continued_by(heard), heard], self._start, is_new=not original)

    async def edited(self, event: Event) -> None:
        self._start_again(event.room.id, [event.id], await self.scenes.update(event))
        await self.retractions.add([event.id])

    async def deleted(self, room_id: str, event_ids: Collection[str]) -> None:
        self.scenes[room_id].delete(event_ids)
        self._start_again(room_id, event_ids, None)
        await self.retractions.add(event_ids)

    def _start(self, turn: Turn) -> None:
        turn.not_before = self.clock.now() + self.proxies.hold(turn.event)
        self.turns.add(turn)

    def _start_again(self, room_id: str, event_ids: Collection[str], new: Event | None) -> None:
        for fragments in self.turns.withdraw(room_id, event_ids):
            if left := [kept for old in fragments if (kept := new if old.id in event_ids else old)]:
                self.attention.consider(left, self._start, is_new=False)

    async def _take(self, turn: Turn) -> None:
        began = self.clock.now()
        try:
            async with deadline(self.clock, turn.deadline):
                await self.scenes.fill(turn.room)
                await self.attention.ask_gate(turn)
                for persona in self.attention.speakers(turn):
                    async with self.voice.speaking(turn, persona) as speech:
                        await speech.finish(await self.router.answer(turn, persona))
                    self.notices.all_well(turn)
        except Exception as error:
            await self.notices.explain(turn, error)
        finally:
            turn.trace.seconds = round(self.clock.now() - began, 2)
            self.afterwork.follow(turn)

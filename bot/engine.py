"""The way of a message: hear, attend, route, answer, and then the after-work."""

from collections.abc import Collection
from dataclasses import dataclass

from bot.attention import Attention
from bot.attention.reconsidering import Reconsidering
from bot.events import Event
from bot.llm.budget import Budget
from bot.notifications import Notifier
from bot.routing import Router, VoiceMessages
from bot.scenes import Absences, Afterwork, Proxies, Retractions, Scenes
from bot.scenes.activity import RoomChanged
from bot.scheduler import Scheduler
from bot.speech import Notices, Voice
from bot.turns import Turn, Turns


@dataclass(kw_only=True)
class Engine:
    proxies: Proxies
    scenes: Scenes
    attention: Attention
    router: Router
    voice: Voice
    notices: Notices
    afterwork: Afterwork
    retractions: Retractions
    scheduler: Scheduler
    notifier: Notifier
    voice_messages: VoiceMessages
    absences: Absences
    budget: Budget
    most_turns: int  # at once

    def __post_init__(self) -> None:
        self.clock = self.scheduler.clock
        self.turns = Turns(self.scheduler, self.notifier, self._take, self.most_turns, self.budget)
        self.changes = Reconsidering(
            self.proxies, self.scenes, self.attention, self.turns, self.retractions, self.absences
        )

    async def hear(self, event: Event) -> None:
        self.scenes.activity.publish(RoomChanged(event.room.id, event.room.parent, "message", event.at))
        event, original = self.proxies.unmask(event)
        if heard := await self.scenes.add(event):
            await self.attention.meet(heard)
        if original:  # a proxy's repost takes over the turn of the message that it replaces
            was_taken_up = self.scenes.supersede(original, event) or self.turns.is_answering(original)
            self.changes.start_again(event.room.id, [original.id], heard)
            heard = None if was_taken_up else heard
        if heard:
            self.attention.consider([*self.turns.continued_by(heard), heard], self.changes.start, is_new=not original)

    async def _take(self, turn: Turn) -> None:
        began = self.clock.now()
        try:
            async with turn.life.in_time(self.clock):
                await self.scenes.fill(turn.room)
                await self.absences.erase_deleted(turn.room)
                turn = await self.attention.ask_gate(turn)
                turn = await self.voice_messages.transcribed(turn)
                for persona in self.attention.speakers(turn):
                    async with self.voice.speaking(turn, persona) as speech:
                        reply = await self.router.answer(turn, persona, speech.draft)
                        await speech.finish(reply)
                    self.notices.all_well(turn)
        except Exception as error:
            await self.notices.explain(turn, error)
        finally:
            self.afterwork.follow(turn, self.clock.now() - began)

    async def edited(self, event: Event) -> None:
        await self.changes.edited(event)

    async def deleted(self, room_id: str, event_ids: Collection[str]) -> None:
        room = self.absences.venue.room(room_id)
        self.scenes.activity.publish(RoomChanged(room_id, room.parent if room else None, "deletion"))
        await self.changes.deleted(room_id, event_ids)

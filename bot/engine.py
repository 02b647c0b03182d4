"""The way of a message: hear, attend, route, answer, and then the after-work."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from bot.attention import Attention
from bot.events import Event
from bot.llm.budget import Budget
from bot.notifications import Notifier
from bot.routing import Router, VoiceMessages
from bot.scenes import Absences, Afterwork, Proxies, Retractions, Scenes
from bot.scheduler import Scheduler
from bot.speech import Notices, Voice
from bot.turns import Turn, Turns, Verdict
from bot.turns.edits import Edits
from bot.turns.turns import MAX_RUNNING


@dataclass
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
    most_turns: int = MAX_RUNNING  # at once
    budget: Budget | None = None

    def __post_init__(self) -> None:
        self.clock, self._edits = self.scheduler.clock, Edits()
        self.turns = Turns(self.scheduler, self.notifier, self._take, self.most_turns, self.budget)

    async def hear(self, event: Event) -> None:
        event, original = self.proxies.unmask(event)
        if heard := await self.scenes.add(event):
            await self.attention.meet(heard)
        if original:  # a proxy's repost takes over the turn of the message that it replaces
            was_taken_up = self.scenes.supersede(original, event) or self.turns.is_answering(original)
            self._start_again(event.room.id, [original.id], heard)
            heard = None if was_taken_up else heard
        if heard:
            self.attention.consider([*self.turns.continued_by(heard), heard], self._start, is_new=not original)

    async def hear_late(self, event: Event) -> None:
        """One of the `absences.unanswered`. It is answered only if it clearly calls on somebody."""

        def start_if_called(turn: Turn) -> None:
            if any(one.is_prompted for one in turn.who(Verdict.SPEAK)):
                self._start(turn)

        await self.scenes.fill(room := event.room)
        await self.absences.undo_turn(event)
        if heard := await (self.scenes.with_quote if self.scenes[room.id].find(event.id) else self.scenes.add)(event):
            await self.attention.meet(heard)
            if not any(
                one.said.author.is_same(heard.author) and one.said.at > heard.at for one in self.turns.of(room.id)
            ):
                self.attention.consider([*self.turns.continued_by(heard), heard], start_if_called, is_new=False)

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
        old, seen = self.scenes[event.room.id].find(event.id), await self.scenes.update(event)
        if seen and old == replace(seen, quote=None):  # saved as it was
            return
        if self.turns.is_answering(event):
            self._edits.count(event)
        self._start_again(event.room.id, [event.id], seen)
        if old and seen and not self.turns.is_answering(seen) and self.attention.is_called_by_edit(old, seen):
            await self.attention.meet(seen)
            self.attention.consider([seen], self._start, is_new=False)
        if not seen and self.scenes.admission.may_quote(event):  # another bot's, which a reply may yet show
            seen = event
        await (self.retractions.edit(seen) if seen else self.retractions.add([event.id]))  # as when made an aside

    def previewed(self, event: Event) -> None:
        """What it shows has changed, with no edit. An answer that somebody waits for starts again, if it still can."""
        for turn in self.turns.of(event.room.id) if self.scenes.show(event) else ():
            is_open = turn.origin == "message" and turn.is_prompted and not turn.life.is_committed
            if is_open and any(one.id == event.id for one in turn.fragments):
                self.turns.cancel(turn, "a link preview arrived")
                fragments = [replace(one, shown=event.shown) if one.id == event.id else one for one in turn.fragments]
                self.attention.consider(fragments, self._start, is_new=False)

    async def deleted(self, room_id: str, event_ids: Collection[str]) -> None:
        if gone := self.scenes.delete(room_id, event_ids):
            self._start_again(room_id, gone, None)
            await self.retractions.add(gone)

    def _start(self, turn: Turn) -> None:
        hold = max(self.proxies.hold(turn.said), self._edits.hold(turn.fragments))
        self.turns.add(replace(turn, not_before=self.clock.now() + hold))

    def _start_again(self, room_id: str, event_ids: Collection[str], new: Event | None) -> None:
        for fragments in self.turns.withdraw(room_id, event_ids):
            if left := [kept for old in fragments if (kept := new if old.id in event_ids else old)]:
                self.attention.consider(left, self._start, is_new=False)

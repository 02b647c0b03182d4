"""What the rest of the engine asks of a persona's inner life."""

import asyncio
from dataclasses import dataclass, replace

import structlog

from bot.clock import MINUTE, Clock
from bot.events import Room
from bot.llm import Gateway, ModelError
from bot.memory import Visibility
from bot.mind.judge import judge
from bot.mind.mood import Mood, in_words
from bot.mind.self_state import SelfState, SelfStates
from bot.mind.thoughts import Thoughts
from bot.personas import Casts, Persona
from bot.prompts import clip, fitting, render
from bot.scenes import Scenes
from bot.store.kinds import Line
from bot.turns import Reading, Turn

log = structlog.get_logger()

EXCHANGES_PER_THOUGHT = 3
SECONDS_BETWEEN_THOUGHTS = 5 * MINUTE


@dataclass
class Mind:
    states: SelfStates
    thoughts: Thoughts
    visibility: Visibility
    casts: Casts
    scenes: Scenes
    gateway: Gateway
    clock: Clock
    may_think: bool

    async def mood(self, server: str, persona: Persona) -> dict[str, float]:
        return (await self.states.of(server, persona.id)).mood.feelings(dict(persona.mood), self.clock.now())

    async def brief(self, turn: Turn, persona: Persona, tokens: int) -> str:
        """It feels its mood, and is not told why."""
        now, room = self.clock.now(), turn.room
        state = await self.states.of(room.server, persona.id)
        state.load(room.id, now)
        state.turns[room.id] = turn.ended, now
        thoughts = await self.thoughts.recent(room, persona.id, now) if state.thought_at else []
        thoughts = await turn.reading.add_records(self.thoughts.records, thoughts)
        feelings = in_words(await self.mood(room.server, persona))
        return render("inner_life", feelings=feelings, thoughts=fitting((one.text for one in thoughts), tokens)[::-1])

    async def for_the_gate(self, room: Room, persona: Persona, reading: Reading | None = None) -> str:
        """Its load, focus and preoccupations, as far as this room may know of them."""
        now, reach = self.clock.now(), await self.visibility.reach(room, persona.id)
        if not self.thoughts.choices.remembers(room.server):
            reach = replace(reach, rooms=frozenset())
        state, latest, preoccupations = await asyncio.gather(
            self.states.of(room.server, persona.id),
            self.thoughts.records.of(Line, reach.condition, limit=2),
            self.thoughts.preoccupations(room.server, persona.id, now),
        )
        reading, records = reading or Reading(), self.thoughts.records
        focus = await reading.add_records(records, [one for one in latest[-1:] if now - one.at < 60 * MINUTE])
        musings = await reading.add_records(records, [one for one in preoccupations if one.room in (reach.rooms or ())])
        return render(
            "self_state",
            load=state.load(room.id, now),
            focus=clip(focus[0].text, 30) if focus else "",
            topics=[one.preoccupation for one in musings],
        )

    async def reflect(self, turn: Turn) -> None:
        """After-work: count the exchange, and now and then have a thought."""
        if not self.may_think or not self.thoughts.choices.remembers(turn.room.server):
            return
        server, spoke = turn.room.server, {post.author.id for post in turn.replies}
        for persona in (one for one in self.casts.at(turn.room) if one.id in spoke):
            state, now = await self.states.of(server, persona.id), self.clock.now()
            state.exchanges += 1
            if state.exchanges >= EXCHANGES_PER_THOUGHT and now - state.thought_at >= SECONDS_BETWEEN_THOUGHTS:
                state.exchanges, state.thought_at = 0, now
                try:
                    await self._think(state, turn.afterwards(), persona)
                except ModelError as error:
                    log.warning("thought.failed", cause=repr(error))
            self.states.save_later(state, server, persona.id)

    async def reset(self, server: str, persona: Persona) -> None:
        state = await self.states.of(server, persona.id)
        state.mood, state.preoccupations = Mood(), []
        await self.thoughts.clear(server, persona.id)
        await self.states.save(state, server, persona.id)

    async def _think(self, state: SelfState, turn: Turn, persona: Persona) -> None:
        room, tag = turn.room, replace(turn.tag("thought", persona), tally=None)
        feelings = in_words(await self.mood(room.server, persona))
        if thought := await self.thoughts.think(room, persona, feelings, tag, self.clock.now(), turn.reading):
            await self.states.refresh(state, room.server, persona.id)
            names = {name for one in self.casts.of(room.server) for name in one.names}
            names |= {event.author.label for event in (*self.scenes[room.id].events, turn.event)}
            appraisal = await judge(thought, names, feelings, self.gateway, tag)
            state.mood = state.mood.after(appraisal, dict(persona.mood), self.clock.now())

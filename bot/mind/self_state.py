"""Each persona's state on each server, and how that bends its readiness to join in."""

import asyncio
from dataclasses import asdict, dataclass, field

from cachetools import LRUCache

from bot.clock import DAY, MINUTE, Clock
from bot.events import Event
from bot.memory import Visibility
from bot.mind.mood import Mood
from bot.mind.thoughts import Thoughts
from bot.personas import MAX_ROOMS
from bot.store import Database, rows
from bot.text.topics import topic_of

BUSY, DRAWN, EAGER = 0.15, 0.3, 0.15  # how far each can move the threshold
ENGAGED_SECONDS = MINUTE  # a conversation keeps it busy between its turns too
_MUSING = topic_of("whether their being")  # how a preoccupation is worded, and not what it is about


@dataclass
class SelfState:
    mood: Mood = field(default_factory=Mood)
    exchanges: int = 0  # since its last thought
    thought_at: float = 0
    preoccupations: list[tuple[str, float, frozenset[str]]] = field(default_factory=list)  # room, time, topic words
    turns: dict[str, tuple[asyncio.Event, float]] = field(default_factory=dict)  # by room: the latest's end and start

    def load(self, besides: str, now: float) -> int:
        """In how many other rooms it is talking."""
        self.turns = {
            room: (ended, began)
            for room, (ended, began) in self.turns.items()
            if not ended.is_set() or now - began < ENGAGED_SECONDS
        }
        return len(self.turns) - (besides in self.turns)


class SelfStates:
    def __init__(self, database: Database, thoughts: Thoughts, visibility: Visibility, clock: Clock) -> None:
        self._stored = rows.minds(database)
        self._thoughts = thoughts
        self._visibility = visibility
        self._clock = clock
        self._by_server: LRUCache[str, dict[str, SelfState]] = LRUCache(MAX_ROOMS)

    async def load(self) -> None:
        """Take up those that are still preoccupied, since deciding on a message may not wait for the database."""
        for row in await self._stored.above("thought_at", self._clock.now() - DAY):
            await self.of(row.server, row.persona)

    async def reload(self) -> None:
        """After an erasure, which may have taken preoccupations with it."""
        self._by_server.clear()
        await self.load()

    async def of(self, server: str, persona: str) -> SelfState:
        if not (state := self._by_server.get(server, {}).get(persona)):
            row = next(iter(await self._stored.find(server=server, persona=persona)), None)
            state = SelfState(Mood(**row.mood), row.exchanges, row.thought_at) if row else SelfState()
            if state.thought_at:
                await self.refresh(state, server, persona)
        return self._by_server.setdefault(server, {}).setdefault(persona, state)

    async def refresh(self, state: SelfState, server: str, persona: str) -> None:
        found = await self._thoughts.preoccupations(server, persona, self._clock.now())
        state.preoccupations = [(one.room, one.at, topic_of(one.preoccupation) - _MUSING) for one in found]

    async def save(self, state: SelfState, server: str, persona: str) -> None:
        await self._stored.put(_as_stored(state, server, persona))

    def save_later(self, state: SelfState, server: str, persona: str) -> None:
        self._stored.put_later(_as_stored(state, server, persona))

    def reluctance(self, event: Event, now: float) -> dict[str, float]:
        return self.leanings(event, now)[0]  # as first released

    def leanings(self, event: Event, now: float) -> tuple[dict[str, float], set[str]]:
        """What to add to each persona's threshold for joining in on this event, and whose preoccupations it touches."""
        shifts, drawn = {}, set()
        for key, state in self._by_server.get(event.room.server, {}).items():
            shifts[key] = BUSY * min(state.load(event.room.id, now), 2) if state.turns else 0
            if state.mood.offsets:
                shifts[key] -= EAGER * (state.mood.feelings({"energy": 0.5}, now)["energy"] - 0.5)
            if state.preoccupations and (pull := self._pull(state, event, now)):
                shifts[key] -= pull
                drawn.add(key)
        return shifts, drawn

    def _pull(self, state: SelfState, event: Event, now: float) -> float:
        words = topic_of(event.text)
        pulls = (
            DRAWN * max(0, 1 - (now - at) / DAY)
            for room, at, topic in state.preoccupations
            if words & topic and self._visibility.may_surface(room, event.room)
        )
        return max(pulls, default=0)


def _as_stored(state: SelfState, server: str, persona: str) -> rows.StoredMind:
    return rows.StoredMind(server, persona, asdict(state.mood), state.exchanges, state.thought_at)

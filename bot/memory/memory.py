"""What the rest of the engine asks of memory: to brief a persona, to learn from a turn, to recall and to forget."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from bot.events import Author, Event, Room
from bot.llm import Gateway
from bot.memory.facts import FACT, Facts
from bot.memory.relationships import Relationships
from bot.memory.search import Search
from bot.memory.summaries import Summaries
from bot.memory.visibility import Reach, Visibility
from bot.personas import Persona
from bot.prompts import clip, fitting, plain_name, render
from bot.scenes import Retractions, Scenes
from bot.scheduler import Scheduler
from bot.store import Choices, Record, Records, where
from bot.store.kinds import Remembered
from bot.turns import Turn

RECALLED, FACTS_SHOWN = 5, 12
MEMORY_TOKENS = 100


def recollection(record: Record) -> str:
    """One line: when, who, and what."""
    who, to = plain_name(str(record.details["speaker"])), record.details.get("to")
    heading = f"about {who}" if record.kind == FACT else f"{who} to {plain_name(to)}" if to else who
    text = clip(" ".join(record.text.split()), MEMORY_TOKENS)
    return f"{datetime.fromtimestamp(record.at, UTC):%Y-%m-%d}, {heading}: {text}"


@dataclass
class Memory:
    records: Records
    visibility: Visibility
    search: Search
    facts: Facts
    summaries: Summaries
    relationships: Relationships
    scenes: Scenes
    retractions: Retractions
    gateway: Gateway
    choices: Choices
    scheduler: Scheduler

    def is_on(self, room: Room) -> bool:
        return self.choices.remembers(room.server)

    async def brief(self, turn: Turn, persona: Persona, tokens: int) -> str:
        """What the persona remembers that bears on this turn. It calls no model."""
        event, room = turn.event, turn.room
        if not self.is_on(room):
            return ""
        reach = await self.visibility.reach(room, persona.id)
        facts, relationship, summary, found = await asyncio.gather(
            self.facts.about(event.author, reach, FACTS_SHOWN),
            self.relationships.between(room.server, persona.id, event.author),
            self.summaries.of(room, persona.id, event.at),
            self._brought_to_mind(event, reach),
        )
        found = [one for one in found if one.id not in {fact.id for fact in facts}]
        shown = await turn.reading.add_records(self.records, [*facts, *filter(None, [summary]), *found])
        return render(
            "memories",
            name=plain_name(event.author.label),
            level=relationship.level if relationship.exchanges else None,
            facts=fitting((fact.text for fact in facts if fact in shown), tokens // 4),
            summary=clip(summary.text, tokens // 3) if summary and summary in shown else "",
            recalled=fitting((recollection(one) for one in found if one in shown), tokens // 2),
        )

    async def _brought_to_mind(self, event: Event, reach: Reach) -> list[Remembered]:
        if not await self.search.is_at_hand(reach, self.scheduler):
            return []
        in_sight = {one.id for one in self.scenes[event.room.id].events}
        return await self.search.find(
            event.text, reach, limit=RECALLED, now=event.at, asker=event.author, without=in_sight
        )

    async def learn(self, turn: Turn) -> None:
        """After-work."""
        if not self.is_on(turn.room):
            return
        await self.visibility.note(turn.room)
        for persona in dict.fromkeys(post.author.id for post in turn.replies):
            await self.relationships.deepen(persona, turn.said)
            if not self.gateway.models.is_cautious:  # a weak model's facts are worse than none
                self.facts.expect(turn, persona)
                await self.summaries.roll(turn.afterwards(), persona)
        await self.search.catch_up()

    async def recall(
        self, query: str, asker: Author, room: Room, persona: str, now: float, limit: int
    ) -> list[Remembered]:
        reach = await self.visibility.reach(room, persona)
        return await self.search.find(query, reach, limit=limit, now=now, asker=asker)

    async def forget(self, memories: Sequence[Record]) -> None:
        """Erase them with their exchanges and the echoes of them, and keep all that out of later prompts."""
        for memory in memories:
            events = await self.records.source_events(memory.id)
            self.scenes.hide(memory.server, memory.room, events)
            await self.retractions.erase([*events, memory.reference])
            await self.records.erase(where.equal(id=memory.id))

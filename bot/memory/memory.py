"""What the rest of the engine asks of memory: to brief a persona, to learn from a turn, to recall and to forget."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from bot.events import Author, Event, Room
from bot.llm import Gateway
from bot.memory.fact_ranking import FactRanking
from bot.memory.facts import FACT, Facts
from bot.memory.relationships import Relationships
from bot.memory.search import Search
from bot.memory.summaries import Summaries
from bot.memory.visibility import Reach, Visibility
from bot.personas import Persona
from bot.prompts import clip, fitting, plain_name, render
from bot.prompts.templates import quoted
from bot.scenes import Retractions, Scenes
from bot.store import Choices, Record, Records, where
from bot.store.kinds import Fact, Line, Remembered
from bot.turns import Reading, Trace, Turn

RECALLED, FACTS_WEIGHED = 5, 200
MEMORY_TOKENS = 100


def recollection(record: Record) -> str:
    """One line: when, who, and what."""
    who, to = plain_name(str(record.details["speaker"])), record.details.get("to")
    heading = f"about {who}" if record.kind == FACT else f"{who} to {plain_name(to)}" if to else who
    text = clip(" ".join(record.text.split()), MEMORY_TOKENS)
    return f"{datetime.fromtimestamp(record.at, UTC):%Y-%m-%d}, {heading}: {text}"


def _noted(fact: Fact) -> str:
    return f"{datetime.fromtimestamp(fact.at, UTC):%Y-%m-%d}: {quoted(fact.text)}"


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

    def is_on(self, room: Room) -> bool:
        return self.choices.remembers(room.server)

    async def brief(self, turn: Turn, persona: Persona, tokens: int) -> str:
        """What the persona remembers that bears on this turn. It calls no model."""
        event, room = turn.event, turn.room
        if not self.is_on(room):
            return ""
        reach = await self.visibility.reach(room, persona.id)
        if turn.is_kept:  # with the exchange, since a stop may leave no time to learn from it
            await self.visibility.note(room, later=True)
        facts, relationship, summary, found = await asyncio.gather(
            self.facts.about(event.author, reach, FACTS_WEIGHED),
            self.relationships.between(room.server, persona.id, event.author),
            self.summaries.of(room, persona.id, event.at),
            self._brought_to_mind(event, reach),
        )
        facts = await self._that_fit(facts, event, tokens // 3)
        found = [one for one in found if one.id not in {fact.id for fact in facts}]
        shown = await turn.reading.add_records(self.records, [*facts, *filter(None, [summary]), *found])
        return render(
            "memories",
            name=plain_name(event.author.label),
            level=relationship.level if relationship.exchanges and not turn.is_fiction else None,  # the plot's to say
            facts=[_noted(fact) for fact in facts if fact in shown],
            summary=clip(summary.text, tokens // 3) if summary and summary in shown else "",
            recalled=fitting((recollection(one) for one in found if one in shown), tokens // 2),
        )

    async def _that_fit(self, facts: list[Fact], event: Event, tokens: int) -> list[Fact]:
        """Newest first, so that it is plain which of two holds."""
        if len(fitting(map(_noted, facts), tokens)) == len(facts):
            return facts
        best = await FactRanking(self.search.vectors, self.search.embedder).best_first(facts, event.text)
        return sorted(best[: len(fitting(map(_noted, best), tokens))], key=lambda fact: -fact.id)

    async def _brought_to_mind(self, event: Event, reach: Reach) -> list[Remembered]:
        in_sight = self.scenes[event.room.id].in_sight(reach.persona)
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

    async def relearn(self, edited: Event) -> None:
        """The facts that were drawn from it have gone, and are drawn again from what it now says."""
        if not (lines := await self.records.picked(Line, where.made_from(edited.id), where.detail("to", None))):
            return
        trace, reading = Trace((edited.id,), edited.at, ()), Reading(self.records.retracted)
        for line in () if self.gateway.models.is_cautious else lines:
            self.facts.expect(Turn([edited], trace, is_prompted=False, reading=reading), line.persona)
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

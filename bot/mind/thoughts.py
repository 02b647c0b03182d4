"""Working memory: each persona's few latest private thoughts in each room, and the having of them."""

from dataclasses import dataclass, replace

from bot.clock import DAY
from bot.events import Room
from bot.judgements.mind import THOUGHT, Moment
from bot.llm import Gateway, Tag
from bot.memory import recollection
from bot.personas import Persona
from bot.prompts import clip
from bot.store import Choices, Records, where
from bot.store.kinds import Line, Thought
from bot.turns import Reading

BUFFER, PREOCCUPATIONS, LINES = 3, 3, 6
LONGEST_TRAIN = 8  # a thought inherits the sources of the one that it follows, so a train of them must end


@dataclass
class Thoughts:
    records: Records
    choices: Choices
    gateway: Gateway

    async def recent(self, room: Room, persona: str, now: float) -> list[Thought]:
        """Newest first. A thought is shown only in the room that prompted it."""
        if not self.choices.remembers(room.server):
            return []
        since = max(now - DAY, self.choices.own(room.server, room.id).scene_began or 0)
        return [one for one in await self._buffer(room, persona) if one.at >= since]

    async def preoccupations(self, server: str, persona: str, now: float) -> list[Thought]:
        live = where.since(now - DAY) & ~where.detail("preoccupation", "")
        return await self.records.of(Thought, live, server=server, persona=persona, limit=PREOCCUPATIONS)

    async def think(
        self, room: Room, persona: Persona, feelings: list[str], tag: Tag, now: float, reading: Reading | None = None
    ) -> str | None:
        """The thought, if one was had and kept."""
        reading = reading or Reading(self.records.retracted)
        lines = await self.records.of(Line, server=room.server, room=room.id, persona=persona.id, limit=LINES)
        if not (lines := await reading.add_records(self.records, lines)):
            return None
        last = [one for one in (await self.recent(room, persona.id, now))[:1] if one.train < LONGEST_TRAIN]
        last = await reading.add_records(self.records, last)
        moment = Moment(
            persona, [recollection(line) for line in reversed(lines)], feelings, last[0].text if last else ""
        )
        answer = await THOUGHT.ask(self.gateway, moment, tag)
        text = clip(" ".join(answer.thought.split()), 80)
        if any(text in heard for heard in (*moment.lines, moment.last_thought)):  # a weak model may just copy a line
            return None
        thought = Thought(
            server=room.server,
            room=room.id,
            persona=persona.id,
            account="",
            at=now,
            text=text,
            preoccupation=clip(" ".join((answer.preoccupation or "").split()), 15),
            train=last[0].train + 1 if last else 1,
        )
        is_kept = await self.records.derive(
            replace(thought, echoes=reading.echoes_in(thought.words)),
            parents=[one.id for one in (*lines, *last)],
            replacing=[one.id for one in (await self._buffer(room, persona.id))[BUFFER - 1 :]],
        )
        return text if is_kept else None

    async def clear(self, server: str, persona: str) -> None:
        await self.records.erase(where.of_kind(Thought) & where.equal(server=server, persona=persona))

    async def _buffer(self, room: Room, persona: str) -> list[Thought]:
        return await self.records.of(Thought, server=room.server, room=room.id, persona=persona)

"""Working memory: each persona's few latest private thoughts in each room, and the having of them."""

from dataclasses import dataclass, replace

from pydantic import BaseModel

from bot.clock import DAY
from bot.events import Room
from bot.llm import Gateway, Message, Request, Tag
from bot.memory import recollection
from bot.personas import Persona
from bot.prompts import clip, render, sketch
from bot.scenes import LINE
from bot.store import Choices, Record, Records, tables

THOUGHT = "thought"
BUFFER, PREOCCUPATIONS, LINES = 3, 3, 6
LONGEST_TRAIN = 8  # a thought inherits the sources of the one that it follows, so a train of them must end


class Thought(BaseModel):
    thought: str
    preoccupation: str | None = None


@dataclass
class Thoughts:
    records: Records
    choices: Choices
    gateway: Gateway

    async def recent(self, room: Room, persona: str, now: float) -> list[Record]:
        """Newest first. A thought is shown only in the room that prompted it."""
        since = max(now - DAY, self.choices.own(room.server, room.id).scene_began or 0)
        return [
            one for one in await self._buffer(room, persona) if one.at >= since and self.choices.remembers(room.server)
        ]

    async def preoccupations(self, server: str, persona: str, now: float) -> list[Record]:
        record = tables.records.c
        live = [record.at > now - DAY, record.details["preoccupation"].as_string() != ""]
        return await self.records.find(*live, kind=THOUGHT, server=server, persona=persona, limit=PREOCCUPATIONS)

    async def think(self, room: Room, persona: Persona, feelings: list[str], tag: Tag, now: float) -> str | None:
        where = {"server": room.server, "room": room.id, "persona": persona.id}
        if not (lines := await self.records.find(kind=LINE, limit=LINES, **where)):
            return None
        last = [one for one in (await self.recent(room, persona.id, now))[:1] if one.details["train"] < LONGEST_TRAIN]
        system = render("thought", own=persona.prompts.thought, persona=persona, sketch=sketch(persona, 300))
        heard = render("thought_input", lines=map(recollection, reversed(lines)), last=last, feelings=feelings)
        request = Request(system=system, messages=(Message("user", heard),), temperature=0.8, max_tokens=150)
        answer = await self.gateway.judge(Thought, request, tag)
        text = clip(" ".join(answer.thought.split()), 80)
        if not text or text in heard:  # a weak model may just copy a line
            return None
        topic = clip(" ".join((answer.preoccupation or "").split()), 15)
        details = {"preoccupation": topic, "train": last[0].details["train"] + 1 if last else 1}
        await self.records.derive(
            replace(lines[0], kind=THOUGHT, account="", at=now, text=text, details=details),
            parents=[one.id for one in (*lines, *last)],
            replacing=[one.id for one in (await self._buffer(room, persona.id))[BUFFER - 1 :]],
        )
        return text

    async def clear(self, server: str, persona: str) -> None:
        record = tables.records.c
        await self.records.erase((record.kind == THOUGHT) & (record.server == server) & (record.persona == persona))

    async def _buffer(self, room: Room, persona: str) -> list[Record]:
        return await self.records.find(kind=THOUGHT, server=room.server, room=room.id, persona=persona)

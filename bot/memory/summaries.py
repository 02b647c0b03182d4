"""A rolling summary of the part of a long scene that no longer fits in the prompt."""

from dataclasses import replace

import structlog
from pydantic import BaseModel

from bot.clock import DAY
from bot.events import Room
from bot.llm import Gateway, Message, ModelError, Request, estimate_tokens
from bot.prompts import clip, render
from bot.scenes import LINE, Turn
from bot.store import Choices, Record, Records, tables

log = structlog.get_logger()

SUMMARY = "summary"
BATCH, MAX_LINES = 16, 120
MAX_TOKENS = 300
SCENE_SECONDS = 3 * DAY  # what is older belongs to long-term recall


class Summary(BaseModel):
    summary: str


class Summaries:
    def __init__(self, records: Records, choices: Choices, gateway: Gateway) -> None:
        self._records = records
        self._choices = choices
        self._gateway = gateway
        self._rolling: set[tuple[str, str]] = set()

    async def of(self, room: Room, persona: str, now: float) -> Record | None:
        """A summary never leaves its own room."""
        return next(iter(await self._in_scene(SUMMARY, room, persona, now, limit=1)), None)

    async def roll(self, turn: Turn, persona: str) -> None:
        """Fold in the exchanges that have dropped out of the prompt, once there is a batch of them."""
        if (key := (turn.room.id, persona)) in self._rolling:
            return
        self._rolling.add(key)
        try:
            await self._roll(turn, persona)
        except ModelError as error:
            log.warning("summary.postponed", cause=repr(error))
        finally:
            self._rolling.discard(key)

    async def _roll(self, turn: Turn, persona: str) -> None:
        old = await self.of(turn.room, persona, turn.event.at)
        in_sight = {*turn.trace.context, *turn.trace.posts}
        lines = [
            line
            for line in reversed(await self._in_scene(LINE, turn.room, persona, turn.event.at, limit=MAX_LINES))
            if line.details["event"] not in in_sight and line.id > (old.details["until"] if old else 0)
        ]
        if len(lines) < BATCH:
            return
        system = render("summary")
        each = (self._gateway.prompt_tokens(utility=True) - estimate_tokens(system) - MAX_TOKENS) // len(lines)
        texts = [clip(f"{line.details['speaker']}: {line.text}", each) for line in lines]
        story = Message("user", render("summary_input", so_far=old.text if old else "", lines=texts))
        request = Request(system=system, messages=(story,), temperature=0.3, max_tokens=2 * MAX_TOKENS)
        written = await self._gateway.judge(Summary, request, replace(turn.tag("summary"), persona=persona, tally=None))
        text = clip(written.summary, MAX_TOKENS)
        new = replace(lines[-1], kind=SUMMARY, account="", text=text, details={"until": lines[-1].id})
        outdated = [old.id] if old else []
        await self._records.derive(new, parents=[*outdated, *(line.id for line in lines)], replacing=outdated)

    async def _in_scene(self, kind: str, room: Room, persona: str, now: float, *, limit: int) -> list[Record]:
        began = max(self._choices.own(room.server, room.id).scene_began or 0, now - SCENE_SECONDS)
        where = {"server": room.server, "room": room.id, "persona": persona}
        return await self._records.find(tables.records.c.at >= began, kind=kind, limit=limit, **where)

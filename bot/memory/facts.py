"""Lasting facts that people told a persona about themselves, drawn out in batches."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby

import structlog

from bot.clock import MINUTE, Cancel
from bot.events import Author, Echo, Room
from bot.judgements.memory import FACTS, Told
from bot.llm import Gateway, ModelError
from bot.memory.check_ins import CheckIns
from bot.memory.relationships import Relationships
from bot.memory.visibility import Reach, Visibility
from bot.scheduler import Scheduler
from bot.store import Choices, Records, Source, where
from bot.store.kinds import Fact, Line
from bot.turns import Turn

log = structlog.get_logger()

FACT = Fact.kind
BATCH, MAX_LINES = 8, 24
PAUSE_SECONDS = 10 * MINUTE
MAX_KNOWN, MAX_LENGTH = 40, 300


class Facts:
    def __init__(
        self,
        records: Records,
        choices: Choices,
        visibility: Visibility,
        relationships: Relationships,
        gateway: Gateway,
        scheduler: Scheduler,
        check_ins: CheckIns | None = None,
    ) -> None:
        self._check_ins = check_ins
        self._records = records
        self._choices = choices
        self._visibility = visibility
        self._relationships = relationships
        self._gateway = gateway
        self._scheduler = scheduler
        self._waiting: dict[tuple[str, ...], tuple[list[Turn], Cancel]] = {}  # a batch, and the timer for a pause

    async def about(self, author: Author, reach: Reach, limit: int = MAX_KNOWN) -> list[Fact]:
        """Newest first. What was said in character belongs to that character."""
        as_them = where.detail("character", author.character or None)
        return await self._records.of(Fact, reach.condition, as_them, account=author.id, limit=limit)

    async def add(
        self,
        text: str,
        author: Author,
        room: Room,
        persona: str,
        sources: Sequence[str] = (),
        echoes: Collection[Echo] = (),
    ) -> Fact:
        """Keep a fact that somebody asked to have kept."""
        await self._visibility.note(room)
        fact = Fact(
            server=room.server,
            room=room.id,
            persona=persona,
            account=author.id,
            at=self._scheduler.clock.now(),
            text=" ".join(text.split()),
            event=next(iter(sources), None),
            speaker=author.label,
            character=author.character,
            sources=[Source(event_id, author.id) for event_id in sources],
            echoes=echoes,
            is_asked_for=True,
        )
        return (await self._records.keep(fact))[0]

    def expect(self, turn: Turn, persona: str) -> None:
        """Study this person's lines once there is a batch of them, or they pause."""
        author = turn.said.author
        key = (turn.room.server, persona, author.id, author.character or "")
        earlier, cancel = self._waiting.get(key, ([], lambda: None))
        batch = [*earlier, turn]
        cancel()

        async def begin() -> None:
            self._waiting.pop(key, None)
            if owner := next((one for one in reversed(batch) if not one.life.is_withdrawn), None):
                owner.life.own(self._scheduler.soon(self._study(owner, persona)))

        if len(batch) < BATCH:
            self._waiting[key] = batch, self._scheduler.at(self._scheduler.clock.now() + PAUSE_SECONDS, begin)
        else:
            self._scheduler.soon(begin())

    async def _study(self, turn: Turn, persona: str) -> None:
        here, author = turn.room, turn.said.author
        if not self._choices.remembers(here.server):  # switched off during the pause
            return
        relationship = await self._relationships.between(here.server, persona, author)
        theirs = where.detail("to", None) & where.detail("character", author.character or None)
        unread = where.newer_than(relationship.studied_until) & where.equal(server=here.server, persona=persona)
        if not (lines := await self._records.of(Line, theirs, unread, account=author.id, limit=MAX_LINES)):
            return
        try:
            # A room at a time, so that no fact mixes two audiences.
            for room_id, batch in groupby(sorted(lines, key=lambda one: (one.room, one.id)), key=lambda one: one.room):
                own_room = Reach(server=here.server, persona=persona, rooms=frozenset({room_id}))
                reach = await self._visibility.reach(here, persona) if room_id == here.id else own_room
                await self._draw_out(turn.afterwards(), persona, list(batch), await self.about(author, reach))
        except ModelError as error:
            log.warning("facts.postponed", cause=repr(error))
        else:
            await self._relationships.mark_studied(relationship, lines[0].id)

    async def _draw_out(self, turn: Turn, persona: str, lines: Sequence[Line], known: Sequence[Fact]) -> None:
        known = await turn.reading.add_records(self._records, known)
        if not (lines := await turn.reading.add_records(self._records, lines)):
            return
        zone = await self._check_ins.zones.of(lines[0].account, lines[0].server) if self._check_ins else None
        today = f"{zone.at(lines[-1].at):%A %d %B %Y}" if zone else ""
        told = Told([line.text for line in lines], [fact.text for fact in known], today)
        answer = await FACTS.ask(self._gateway, told, replace(turn.tag("facts"), persona=persona, tally=None))
        seen = {fact.text.casefold() for fact in known}
        for found in answer.facts[: 2 * len(lines)]:
            text = " ".join(found.fact.split())
            if not 1 <= found.line <= len(lines) or not 0 < len(text) <= MAX_LENGTH or text.casefold() in seen:
                continue
            if not _is_grounded(text, (line := lines[found.line - 1]).text):
                continue
            seen.add(text.casefold())
            old = known[found.replaces - 1] if found.replaces and 1 <= found.replaces <= len(known) else None
            if old and old.at > line.at:  # an edit has brought an old line back to be studied
                continue
            fact = Fact.read(**line.columns() | {"kind": FACT, "text": text}, echoes=turn.reading.echoes_in(text))
            fact = replace(fact, importance=found.importance)
            is_kept = await self._records.derive(fact, parents=[line.id], replacing=[old.id] if old else [])
            if is_kept and self._check_ins and found.days_ahead is not None:
                await self._check_ins.plan(fact, found.days_ahead, turn)


def _is_grounded(fact: str, line: str) -> bool:
    """A weak model makes facts up. A real one shares part of a word with its line, in any script."""
    said = line.casefold().encode(errors="replace")
    return any(word.encode()[:4] in said for word in re.findall(r"\w+", fact.casefold()) if len(word.encode()) >= 4)

"""Lasting facts that people told a persona about themselves, drawn out in batches."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import structlog
from pydantic import BaseModel
from sqlalchemy import ColumnElement

from bot.clock import MINUTE, Cancel
from bot.events import Author, Room
from bot.llm import Gateway, Message, ModelError, Request, Tag
from bot.memory.relationships import Relationships
from bot.memory.visibility import Reach, Visibility
from bot.prompts import clip, render
from bot.scenes import LINE, Turn
from bot.scheduler import Scheduler
from bot.store import Choices, Record, Records, Source, tables

log = structlog.get_logger()

FACT = "fact"
BATCH, MAX_LINES = 8, 24
PAUSE_SECONDS = 10 * MINUTE
MAX_KNOWN, MAX_LENGTH = 40, 300


class FoundFact(BaseModel):
    line: int
    fact: str
    replaces: int | None = None


class FoundFacts(BaseModel):
    facts: list[FoundFact] = []


class Facts:
    def __init__(
        self,
        records: Records,
        choices: Choices,
        visibility: Visibility,
        relationships: Relationships,
        gateway: Gateway,
        scheduler: Scheduler,
    ) -> None:
        self._records = records
        self._choices = choices
        self._visibility = visibility
        self._relationships = relationships
        self._gateway = gateway
        self._scheduler = scheduler
        self._waiting: dict[tuple[str, ...], tuple[int, Cancel]] = {}  # how many lines, and the timer for a pause

    async def about(self, author: Author, reach: Reach, limit: int = MAX_KNOWN) -> list[Record]:
        """Newest first. What was said in character belongs to that character."""
        return await self._records.find(reach.condition, _spoken_as(author), kind=FACT, account=author.id, limit=limit)

    async def add(self, text: str, author: Author, room: Room, persona: str, sources: Sequence[str] = ()) -> Record:
        """Keep a fact that somebody asked to have kept."""
        await self._visibility.note(room)
        fact = Record(
            kind=FACT,
            server=room.server,
            room=room.id,
            persona=persona,
            account=author.id,
            at=self._scheduler.clock.now(),
            text=" ".join(text.split()),
            details={"speaker": author.label, "character": author.character, "event": next(iter(sources), None)},
            sources=[Source(event_id, author.id) for event_id in sources],
        )
        return (await self._records.keep(fact))[0]

    def expect(self, turn: Turn, persona: str) -> None:
        """Study this person's lines once there is a batch of them, or they pause."""
        author = turn.event.author
        key = (turn.room.server, persona, author.id, author.character or "")
        count, cancel = self._waiting.get(key, (0, lambda: None))
        cancel()
        when = self._scheduler.clock.now() + PAUSE_SECONDS
        study = partial(self._study, key, turn.room, author, replace(turn.tag("facts"), persona=persona, tally=None))
        if count + 1 < BATCH:
            self._waiting[key] = count + 1, self._scheduler.at(when, study)
        else:
            self._scheduler.soon(study())

    async def _study(self, key: tuple[str, ...], here: Room, author: Author, tag: Tag) -> None:
        self._waiting.pop(key, None)
        if not self._choices.remembers(here.server):  # switched off during the pause
            return
        relationship = await self._relationships.between(here.server, tag.persona, author)
        record = tables.records.c
        unread = [
            record.id > relationship.studied_until,
            record.details["to"].as_string().is_(None),
            _spoken_as(author),
        ]
        whose = {"server": here.server, "persona": tag.persona, "account": author.id}
        if not (lines := await self._records.find(*unread, kind=LINE, limit=MAX_LINES, **whose)):
            return
        try:
            # A room at a time, so that no fact mixes two audiences.
            for room_id, batch in groupby(sorted(lines, key=lambda one: (one.room, one.id)), key=lambda one: one.room):
                own_room = Reach(server=here.server, persona=tag.persona, rooms=frozenset({room_id}))
                reach = await self._visibility.reach(here, tag.persona) if room_id == here.id else own_room
                await self._draw_out(list(batch), await self.about(author, reach), tag)
        except ModelError as error:
            log.warning("facts.postponed", cause=repr(error))
        else:
            await self._relationships.mark_studied(relationship, lines[0].id)

    async def _draw_out(self, lines: Sequence[Record], known: Sequence[Record], tag: Tag) -> None:
        said = render("facts_input", known=known, lines=[clip(line.text, 150) for line in lines])
        request = Request(system=render("facts"), messages=(Message("user", said),), temperature=0, max_tokens=400)
        seen = {fact.text.casefold() for fact in known}
        for found in (await self._gateway.judge(FoundFacts, request, tag)).facts[: 2 * len(lines)]:
            text = " ".join(found.fact.split())
            if not 1 <= found.line <= len(lines) or not 0 < len(text) <= MAX_LENGTH or text.casefold() in seen:
                continue
            if not _is_grounded(text, (line := lines[found.line - 1]).text):
                continue
            seen.add(text.casefold())
            outdated = [known[found.replaces - 1].id] if found.replaces and 1 <= found.replaces <= len(known) else []
            await self._records.derive(replace(line, kind=FACT, text=text), parents=[line.id], replacing=outdated)


def _is_grounded(fact: str, line: str) -> bool:
    """A weak model makes facts up. A real one shares part of a word with its line, in any script."""
    said = line.casefold().encode(errors="replace")
    return any(word.encode()[:4] in said for word in re.findall(r"\w+", fact.casefold()) if len(word.encode()) >= 4)


def _spoken_as(author: Author) -> ColumnElement[bool]:
    character: ColumnElement[str] = tables.records.c.details["character"].as_string()
    return character == author.character if author.character else character.is_(None)

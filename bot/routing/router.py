"""The four paths to an answer: fast, character agency, the reflective loop, and a canned rejection."""

import asyncio
import random
from dataclasses import dataclass

from bot.personas import Persona
from bot.routing.attachments import open_attachments
from bot.routing.briefing import Briefing
from bot.routing.classifier import Classifier, Level
from bot.routing.writer import Writer
from bot.scenes import Turn
from bot.venue import Venue

STEPS = {Level.COMPLEX_LOW: 2, Level.COMPLEX_MID: 5}


@dataclass
class Router:
    classifier: Classifier
    briefing: Briefing
    writer: Writer
    venue: Venue
    is_reflective: bool
    is_cautious: bool

    async def answer(self, turn: Turn, persona: Persona) -> str:
        if turn.script:
            return turn.script
        if turn.origin == "errand":
            turn.trace.route = Level.SIMPLE
            return await self._fast(turn, persona)
        if turn.is_banter and turn.trace.tools:  # what was asked for is done, and must not be done twice
            return await self._follow(Level.SIMPLE, turn, persona)
        if turn.trace.route:  # by an earlier speaker
            return await self._follow(Level(turn.trace.route), turn, persona)
        await open_attachments(turn, self.venue)
        if self._always_deliberates(persona):
            return await self._follow(await self._route(turn, persona), turn, persona)
        # Most messages are simple, so the fast reply starts beside the classifier and is held until it agrees.
        fast = asyncio.create_task(self._fast(turn, persona))
        try:
            if (level := await self._route(turn, persona)) is Level.SIMPLE:
                turn.is_cleared = True
                return await fast
        finally:
            fast.cancel()
            await asyncio.gather(fast, return_exceptions=True)
        return await self._follow(level, turn, persona)

    async def _route(self, turn: Turn, persona: Persona) -> Level:
        found = await self.classifier.classify(turn)
        level, turn.trace.intents = found.complexity, tuple(found.intents)
        if level is Level.SIMPLE and self.writer.has_tool_for_intent(turn, persona):
            level = Level.COMPLEX_LOW  # however simple, it cannot be done without the tool
        if level is not Level.MANIPULATION and not self.is_reflective:
            level = Level.SIMPLE
        turn.trace.route = level
        return level

    async def _follow(self, level: Level, turn: Turn, persona: Persona) -> str:
        if level is Level.MANIPULATION:
            turn.is_rejected = True
            return random.choice(persona.rejections)
        turn.draft, turn.is_cleared = None, True
        brief = await self.briefing.prepare(turn, persona)
        if level is Level.COMPLEX_HIGH or self._always_deliberates(persona):
            return await self.writer.after_deliberation(brief)
        if level is Level.SIMPLE:
            return await self.writer.at_once(brief)
        return await self.writer.with_tools(brief, steps=STEPS[level], reflective=level is Level.COMPLEX_MID)

    async def _fast(self, turn: Turn, persona: Persona) -> str:
        return await self.writer.at_once(await self.briefing.prepare(turn, persona))

    def _always_deliberates(self, persona: Persona) -> bool:
        return persona.deliberation == "always" and not self.is_cautious

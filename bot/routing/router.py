"""The four paths to an answer: fast, character agency, the reflective loop, and a canned rejection."""

import asyncio
import random

from bot.personas import Persona
from bot.routing.attachments import open_attachments
from bot.routing.briefing import Briefing
from bot.routing.classifier import Classifier, Level
from bot.routing.writer import Writer
from bot.scenes import Turn
from bot.venue import Venue

STEPS = {Level.COMPLEX_LOW: 2, Level.COMPLEX_MID: 5, Level.COMPLEX_HIGH: 12}


class Router:
    def __init__(
        self, classifier: Classifier, briefing: Briefing, writer: Writer, venue: Venue, *, reflective: bool
    ) -> None:
        self._classifier = classifier
        self._briefing = briefing
        self._writer = writer
        self._venue = venue
        self._reflective = reflective

    async def answer(self, turn: Turn, persona: Persona) -> str:
        if turn.origin == "errand":
            turn.trace.route = Level.SIMPLE
        elif not turn.trace.route:
            await open_attachments(turn, self._venue)
            # Most messages are simple, so the fast reply starts beside the classifier and is held until it agrees.
            fast = asyncio.create_task(self._follow(Level.SIMPLE, turn, persona))
            try:
                if await self._route(turn, persona) is Level.SIMPLE:
                    return await fast
            finally:
                fast.cancel()
                await asyncio.gather(fast, return_exceptions=True)
        return await self._follow(Level(turn.trace.route or Level.SIMPLE), turn, persona)

    async def _route(self, turn: Turn, persona: Persona) -> Level:
        found = await self._classifier.classify(turn)
        level, turn.trace.intents = found.complexity, tuple(found.intents)
        if level is Level.SIMPLE and self._writer.has_tool_for_intent(turn, persona):
            level = Level.COMPLEX_LOW  # however simple, it cannot be done without the tool
        if level in STEPS and not self._reflective:
            level = Level.SIMPLE
        turn.trace.route = level
        return level

    async def _follow(self, level: Level, turn: Turn, persona: Persona) -> str:
        if level is Level.MANIPULATION:
            turn.is_rejected = True
            return random.choice(persona.rejections)
        brief = await self._briefing.prepare(turn, persona)
        if level is Level.SIMPLE:
            return await self._writer.at_once(brief)
        return await self._writer.with_tools(brief, steps=STEPS[level], reflective=level is not Level.COMPLEX_LOW)

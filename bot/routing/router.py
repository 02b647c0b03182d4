"""The four paths to an answer: fast, character agency, the reflective loop, and a canned rejection."""

import asyncio
import random

from bot.personas import Persona
from bot.routing.briefing import Briefing
from bot.routing.classifier import Classifier, Level
from bot.routing.writer import Writer
from bot.scenes import Turn

STEPS = {Level.COMPLEX_LOW: 2, Level.COMPLEX_MID: 5, Level.COMPLEX_HIGH: 12}


class Router:
    def __init__(self, classifier: Classifier, briefing: Briefing, writer: Writer, *, reflective: bool) -> None:
        self._classifier = classifier
        self._briefing = briefing
        self._writer = writer
        self._reflective = reflective

    async def answer(self, turn: Turn, persona: Persona) -> str:
        if not turn.trace.route:
            # Most messages are simple, so the fast reply starts beside the classifier and is held until it agrees.
            fast = asyncio.create_task(self._follow(Level.SIMPLE, turn, persona))
            try:
                if await self._route(turn) is Level.SIMPLE:
                    return await fast
            finally:
                fast.cancel()
                await asyncio.gather(fast, return_exceptions=True)
        return await self._follow(Level(turn.trace.route or Level.SIMPLE), turn, persona)

    async def _route(self, turn: Turn) -> Level:
        found = await self._classifier.classify(turn)
        level = Level.SIMPLE if found.complexity in STEPS and not self._reflective else found.complexity
        turn.trace.route, turn.trace.intents = level, tuple(found.intents)
        return level

    async def _follow(self, level: Level, turn: Turn, persona: Persona) -> str:
        if level is Level.MANIPULATION:
            turn.is_rejected = True
            return random.choice(persona.rejections)
        brief = await self._briefing.prepare(turn, persona)
        if level is Level.SIMPLE:
            return await self._writer.at_once(brief)
        return await self._writer.with_tools(brief, steps=STEPS[level], reflective=level is not Level.COMPLEX_LOW)

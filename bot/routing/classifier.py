"""How much work a message needs, and what it is after."""

from enum import StrEnum
from typing import Literal

import structlog
from pydantic import BaseModel

from bot.clock import Clock, deadline
from bot.events import MESSAGE
from bot.llm import Gateway, Message, ModelError, Request, Tag, estimate_tokens
from bot.personas import Casts
from bot.prompts import in_context, render
from bot.routing.reflex import Reflex
from bot.scenes import Scenes, Turn

log = structlog.get_logger()

CONTEXT_MESSAGES = 6
MAX_SECONDS = 20  # a finished reply may be waiting on it


class Level(StrEnum):
    SIMPLE = "SIMPLE"
    COMPLEX_LOW = "COMPLEX_LOW"
    COMPLEX_MID = "COMPLEX_MID"
    COMPLEX_HIGH = "COMPLEX_HIGH"
    MANIPULATION = "MANIPULATION"


class Classification(BaseModel):
    complexity: Level
    intents: list[Literal["voice", "image_self", "image_other", "search", "memory"]] = []


class Classifier:
    def __init__(self, gateway: Gateway, clock: Clock, casts: Casts, scenes: Scenes, reflex: Reflex) -> None:
        self._gateway = gateway
        self._clock = clock
        self._casts = casts
        self._scenes = scenes
        self._reflex = reflex

    async def classify(self, turn: Turn) -> Classification:
        """A weak or failed classifier says SIMPLE: a wrong rejection or a botched tool is worse than a plain reply."""
        if self._gateway.models.is_cautious or await self._is_small_talk(turn):
            return Classification(complexity=Level.SIMPLE)
        system = render("classifier", principles=self._casts.library.principles)
        earlier = self._scenes[turn.room.id].before(turn.fragments)[-CONTEXT_MESSAGES:]
        tokens = self._gateway.prompt_tokens(utility=True) - estimate_tokens(system)
        messages = in_context(turn.event, earlier, self._casts.at(turn.room), tokens)
        request = Request(system=system, messages=messages, temperature=0, max_tokens=60)
        try:
            async with deadline(self._clock, self._clock.now() + MAX_SECONDS):
                return await self._gateway.judge(Classification, request, turn.tag("classifier"))
        except (ModelError, TimeoutError) as error:
            log.warning("classifier.failed", cause=repr(error))
            return Classification(complexity=Level.SIMPLE)

    async def accepts(self, wording: str, tag: Tag) -> bool:
        """Whether these words may stand in a prompt as a trait. Unlike `classify` it fails closed, with ModelError."""
        system = render("classifier", principles=self._casts.library.principles)
        message = Message("user", render("trait_screen", wording=wording))
        request = Request(system=system, messages=(message,), temperature=0, max_tokens=60)
        return (await self._gateway.judge(Classification, request, tag)).complexity is not Level.MANIPULATION

    async def _is_small_talk(self, turn: Turn) -> bool:
        event = turn.event
        has_more_than_words = event.attachments or (event.quote and not event.quote.author.persona)
        if event.kind == MESSAGE and not has_more_than_words:
            names = [name for persona in self._casts.at(turn.room) for name in persona.names]
            turn.trace.is_small_talk = await self._reflex.is_small_talk(event.text, names)
        return turn.trace.is_small_talk

"""The gate: one utility call that picks a speaker, or nobody, from all of a room's candidates."""

import asyncio
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

import structlog
from pydantic import BaseModel, create_model

from bot.clock import MINUTE, Clock, deadline
from bot.events import Event
from bot.llm import Gateway, ModelError, OverBudgetError, Request, estimate_tokens
from bot.mind import Mind
from bot.personas import Cast, Persona
from bot.prompts import clip, in_context, render
from bot.scenes import Turn

log = structlog.get_logger()

MAX_MESSAGES, MIN_MESSAGES, MAX_MINUTES = 20, 15, 30
SKETCH_TOKENS = 80
MAX_SECONDS = 20  # after that the moment has passed


class Choice(BaseModel):
    speaker: str | None
    confidence: Literal["high", "medium", "low"]
    reason: str


@lru_cache(maxsize=256)
def _choice_among(names: tuple[str, ...]) -> type[Choice]:
    one_of: Any = Literal[names]
    return create_model("Choice", __base__=Choice, speaker=(one_of | None, ...))


class Gate:
    def __init__(self, gateway: Gateway, clock: Clock, mind: Mind) -> None:
        self._gateway = gateway
        self._clock = clock
        self._mind = mind

    @property
    def objection(self) -> str | None:
        """Why the gate cannot be asked at all, if so."""
        return "the utility model is too weak to be asked" if self._gateway.models.is_cautious else None

    async def choose(
        self, turn: Turn, candidates: Sequence[Persona], earlier: Sequence[Event], cast: Cast
    ) -> tuple[str | None, str]:
        """The id of the one who should speak, or None, and the reason."""
        notes = await asyncio.gather(*(self._mind.for_the_gate(turn.room, one) for one in candidates))
        sketches = [
            {"name": one.name, "sketch": clip(one.description, SKETCH_TOKENS), "interests": one.interests, "note": note}
            for one, note in zip(candidates, notes, strict=True)
        ]
        system = render("gate", candidates=sketches)
        tokens = self._gateway.prompt_tokens(utility=True) - estimate_tokens(system)
        messages = in_context(turn.event, _recent(earlier, turn.event.at), cast, tokens)
        request = Request(system=system, messages=messages, temperature=0.3, max_tokens=150)
        ids = {persona.name: persona.id for persona in candidates}
        try:
            async with deadline(self._clock, self._clock.now() + MAX_SECONDS):
                choice = await self._gateway.judge(_choice_among(tuple(ids)), request, turn.tag("gate"))
        except OverBudgetError as error:
            return None, str(error)
        except (ModelError, TimeoutError) as error:
            log.warning("gate.failed", cause=repr(error))
            return None, "the gate could not be reached"
        if choice.speaker and choice.confidence == "low":
            return None, f"the gate was unsure: {choice.reason}"
        return ids.get(choice.speaker or ""), choice.reason


def _recent(earlier: Sequence[Event], now: float) -> Sequence[Event]:
    """With the event itself: the last 20 messages, cut to 30 minutes but never below 15."""
    fresh = sum(now - event.at <= MAX_MINUTES * MINUTE for event in earlier)
    count = min(max(fresh, MIN_MESSAGES - 1), MAX_MESSAGES - 1)
    return earlier[max(0, len(earlier) - count) :]

"""The gate: one utility call that picks a speaker, or nobody, from all of a room's candidates."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import structlog
from pydantic import BaseModel, create_model

from bot.clock import MINUTE, Clock, deadline
from bot.events import Event
from bot.llm import Gateway, ModelError, Request, estimate_tokens
from bot.mind import Mind
from bot.personas import Cast, Persona
from bot.prompts import in_context, render, sketch
from bot.scenes import Turn

log = structlog.get_logger()

MAX_MESSAGES = 20
MAX_CANDIDATES, SKETCH_TOKENS = 8, 80
MAX_SECONDS = 20  # after that the moment has passed


class Choice(BaseModel):
    speaker: str | None
    confidence: Literal["high", "medium", "low"]
    reason: str


@lru_cache(maxsize=256)
def _choice_among(names: tuple[str, ...]) -> type[Choice]:
    one_of: Any = Literal[names]
    return create_model("Choice", __base__=Choice, speaker=(one_of | None, ...))


@dataclass
class Gate:
    gateway: Gateway
    clock: Clock
    mind: Mind

    async def choose(
        self, turn: Turn, candidates: Sequence[Persona], earlier: Sequence[Event], cast: Cast
    ) -> tuple[str | None, str] | None:
        """The id of the one who should speak, or None, and the reason; or just None if no model answered.

        The candidates share the call, so the first one's models are asked, with the widest context that any wants.
        """
        candidates = candidates[:MAX_CANDIDATES]
        notes = await asyncio.gather(*(self.mind.for_the_gate(turn.room, one) for one in candidates))
        sketches = [
            {"name": one.name, "sketch": sketch(one, SKETCH_TOKENS), "interests": one.interests, "note": note}
            for one, note in zip(candidates, notes, strict=True)
        ]
        system = render("gate", candidates=sketches)
        tokens = self.gateway.prompt_tokens(utility=True) - estimate_tokens(system)
        count = max(_context_size(one, earlier, turn.event.at) for one in candidates)
        messages = in_context(turn.event, earlier[max(0, len(earlier) - count + 1) :], cast, tokens)
        request = Request(system=system, messages=messages, temperature=0.3, max_tokens=150)
        ids, first = {persona.name: persona.id for persona in candidates}, candidates[0]
        voters = [[model] for model in first.voting_models] if "vote" in first.chain else [list(first.gating_model)]
        answers = await asyncio.gather(*(self._ask(tuple(ids), request, turn, models) for models in voters))
        if not (choices := [choice for choice in answers if choice]):
            return None
        winner, votes = Counter(choice.speaker for choice in choices).most_common(1)[0]
        if votes * 2 <= len(choices):
            return None, "the models did not agree"
        reason = next(choice.reason for choice in choices if choice.speaker == winner)
        return ids.get(winner or ""), reason if len(voters) == 1 else f"{votes} of {len(choices)} agreed: {reason}"

    async def _ask(self, names: tuple[str, ...], request: Request, turn: Turn, models: list[str]) -> Choice | None:
        try:
            async with deadline(self.clock, self.clock.now() + MAX_SECONDS):
                choice = await self.gateway.judge(_choice_among(names), request, turn.tag("gate"), models=models)
        except (ModelError, TimeoutError) as error:
            log.warning("gate.failed", cause=repr(error))
            return None
        if choice.speaker and choice.confidence == "low":
            return Choice(speaker=None, confidence="low", reason=f"the gate was unsure: {choice.reason}")
        return choice


def _context_size(persona: Persona, earlier: Sequence[Event], now: float) -> int:
    """With the event itself: the last 20 messages, cut to the persona's window but never below its minimum."""
    fresh = 1 + sum(now - event.at <= persona.context_window_minutes * MINUTE for event in earlier)
    return max(min(fresh, MAX_MESSAGES), persona.min_context_messages)

"""The gate: one utility call that picks a speaker, or nobody, from all of a room's candidates."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import structlog

from bot.clock import MINUTE, Clock, deadline
from bot.errors import OutdatedError
from bot.events import Event
from bot.judgements.attention import GATE, REACTIONS, Candidate, Choice, Opening
from bot.llm import Gateway, ModelError
from bot.mind import Mind
from bot.personas import Cast, Persona
from bot.prompts import Chat, sketch
from bot.turns import Turn

log = structlog.get_logger()

MAX_MESSAGES = 20
MAX_CANDIDATES, SKETCH_TOKENS = 8, 80
MAX_SECONDS = 20  # after that the moment has passed


class Ruling(NamedTuple):
    speaker: str | None  # a persona's id
    reason: str
    is_goodbye: bool = False  # the author has ended the exchange
    reaction: str | None = None  # an emoji, which may stand for an answer


@dataclass
class Gate:
    gateway: Gateway
    clock: Clock
    mind: Mind

    async def choose(
        self, turn: Turn, candidates: Sequence[Persona], earlier: Sequence[Event], cast: Cast
    ) -> tuple[str | None, str] | None:
        """As `rule`, with just the speaker and the reason, as first released."""
        ruling = await self.rule(turn, candidates, earlier, cast)
        return (ruling.speaker, ruling.reason) if ruling else None

    async def rule(
        self, turn: Turn, candidates: Sequence[Persona], earlier: Sequence[Event], cast: Cast
    ) -> Ruling | None:
        """None if no model answered.

        The candidates share the call, so the first one's models are asked, with the widest context that any wants.
        """
        if not self.gateway.models.utility:
            return None
        candidates = candidates[:MAX_CANDIDATES]
        count = max(_context_size(one, earlier, turn.event.at) for one in candidates)
        earlier = earlier[max(0, len(earlier) - count + 1) :]
        turn.reading.add_events(filter(None, (*earlier, turn.said.quote, *turn.fragments)))
        notes = await asyncio.gather(*(self.mind.for_the_gate(turn.room, one, turn.reading) for one in candidates))
        sketches = [
            Candidate(one.name, sketch(one, SKETCH_TOKENS), one.interests, note)
            for one, note in zip(candidates, notes, strict=True)
        ]
        case = Opening(Chat.of(turn.event, earlier, cast), sketches)
        ids, first = {persona.name: persona.id for persona in candidates}, candidates[0]
        voters = [[model] for model in first.voting_models] if "vote" in first.chain else [list(first.gating_model)]
        answers = await asyncio.gather(*(self._ask(case, turn, models) for models in voters))
        if not (choices := [choice for choice in answers if choice]):
            return None
        winner, votes = Counter(choice.speaker for choice in choices).most_common(1)[0]
        if votes * 2 <= len(choices):
            return Ruling(None, "the models did not agree")
        choice = next(choice for choice in choices if choice.speaker == winner)
        reason = turn.as_reason(choice.reason) or "the gate decided so"
        return Ruling(
            ids.get(winner or ""),
            reason if len(voters) == 1 else f"{votes} of {len(choices)} agreed: {reason}",
            is_goodbye=sum(one.is_goodbye for one in choices) * 2 > len(choices),
            reaction=REACTIONS.get(choice.reaction or ""),
        )

    async def _ask(self, case: Opening, turn: Turn, models: list[str]) -> Choice | None:
        try:
            async with deadline(self.clock, self.clock.now() + MAX_SECONDS):
                choice = await GATE.ask(self.gateway, case, turn.tag("gate"), models=models)
        except (ModelError, TimeoutError, OutdatedError) as error:
            log.warning("gate.failed", cause=repr(error))
            return None
        if choice.confidence == "low":
            return Choice(speaker=None, confidence="low", reason=f"the gate was unsure: {choice.reason}")
        return choice


def _context_size(persona: Persona, earlier: Sequence[Event], now: float) -> int:
    """With the event itself: the last 20 messages, cut to the persona's window but never below its minimum."""
    fresh = 1 + sum(now - event.at <= persona.context_window_minutes * MINUTE for event in earlier)
    return max(min(fresh, MAX_MESSAGES), persona.min_context_messages)

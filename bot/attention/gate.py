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

USUAL_MESSAGES, MAX_MESSAGES = 5, 20  # with the one being judged
MAX_CANDIDATES, SKETCH_TOKENS, GIST_TOKENS = 8, 40, 30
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
        wanted = {event.id for one in candidates for event in _context_for(one, earlier, turn.event.at)}
        earlier = [event for event in earlier if event.id in wanted]
        turn.reading.add_events(filter(None, (*earlier, turn.said.quote, *turn.fragments)))
        sketches = await asyncio.gather(*(self._introduce(one, turn) for one in candidates))
        is_brief = not any(map(_sets_its_context, candidates))
        case = Opening(Chat.of(turn.event, earlier, cast, (lambda _: GIST_TOKENS) if is_brief else None), sketches)
        ids, first = {persona.name: persona.id for persona in candidates}, candidates[0]
        voters = [[model] for model in first.voting_models] if "vote" in first.chain else [list(first.gating_model)]
        answers = await asyncio.gather(*(self._ask(case, turn, models) for models in voters))
        if not (choices := [choice for choice in answers if choice]):
            return None
        winner, votes = Counter(choice.speaker for choice in choices).most_common(1)[0]
        if votes * 2 <= len(choices):
            return Ruling(None, "the models did not agree")
        choice = next(choice for choice in choices if choice.speaker == winner)
        reason = turn.as_reason(choice.reason) or "the model decided so"
        return Ruling(
            ids.get(winner or ""),
            reason if len(voters) == 1 else f"{votes} of {len(choices)} agreed: {reason}",
            is_goodbye=sum(one.is_goodbye for one in choices) * 2 > len(choices),
            reaction=REACTIONS.get(choice.reaction or ""),
        )

    async def _introduce(self, persona: Persona, turn: Turn) -> Candidate:
        """Its interests and state of mind bear on joining in, and not on whether it is being spoken to."""
        candidate = Candidate(persona.name, sketch(persona, SKETCH_TOKENS))
        if turn.is_prompted:
            return candidate
        note = await self.mind.for_the_gate(turn.room, persona, turn.reading)
        return candidate._replace(interests=persona.interests, note=note)

    async def _ask(self, case: Opening, turn: Turn, models: list[str]) -> Choice | None:
        try:
            async with deadline(self.clock, self.clock.now() + MAX_SECONDS):
                choice = await GATE.ask(self.gateway, case, turn.tag("gate"), models=models)
        except (ModelError, TimeoutError, OutdatedError) as error:
            log.warning("gate.failed", cause=repr(error))
            return None
        if choice.confidence == "low" and not choice.speaker:
            return Choice(speaker=None, confidence="low", reason=f"the model was unsure: {choice.reason}")
        return choice


def _sets_its_context(persona: Persona) -> bool:
    return not persona.model_fields_set.isdisjoint(("context_window_minutes", "min_context_messages"))


def _context_for(persona: Persona, earlier: Sequence[Event], now: float) -> list[Event]:
    """A few lines and its own last exchange. Or else the last 20, cut to its window but never below its minimum."""
    if _sets_its_context(persona):
        fresh = 1 + sum(now - event.at <= persona.context_window_minutes * MINUTE for event in earlier)
        count = max(min(fresh, MAX_MESSAGES), persona.min_context_messages)
        return list(earlier[max(0, len(earlier) - count + 1) :])
    recent = earlier[-MAX_MESSAGES:]
    post = next((event for event in reversed(recent) if event.author.persona == persona.id), None)
    exchange = (event for event in recent if post and event.id in (post.id, post.reply_to))
    return [*exchange, *recent[1 - USUAL_MESSAGES :]]

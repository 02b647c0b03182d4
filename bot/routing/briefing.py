"""Gathering what a persona knows as it starts to write."""

from dataclasses import dataclass
from datetime import UTC, datetime

from bot.clock import Clock
from bot.llm import Gateway, Request, estimate_tokens
from bot.personas import Casts, Persona
from bot.prompts import clip, conversation, label, render
from bot.scenes import Scenes, Turn


@dataclass(frozen=True, slots=True)
class Brief:
    turn: Turn
    persona: Persona
    request: Request
    others: frozenset[str]  # everybody else that the prompt lets speak


class Briefing:
    def __init__(self, gateway: Gateway, clock: Clock, casts: Casts, scenes: Scenes) -> None:
        self._gateway = gateway
        self._clock = clock
        self._casts = casts
        self._scenes = scenes

    async def prepare(self, turn: Turn, persona: Persona) -> Brief:
        cast, tokens = self._casts.at(turn.room), self._gateway.prompt_tokens()
        company = [other.name for other in cast if other.id != persona.id]
        system = render(
            "persona",
            persona=persona,
            description=clip(persona.description, tokens // 2),
            traits=[trait for trait in persona.traits if trait.strength],
            principles=self._casts.library.principles,
        )
        context = render(
            "situation",
            today=f"{datetime.fromtimestamp(self._clock.now(), UTC):%A %d %B %Y}",
            room=turn.room,
            company=company,
            is_prompted=turn.is_prompted,
            guidance=turn.guidance,
        )
        tokens = max(tokens - estimate_tokens(system + context), tokens // 5)
        earlier = self._scenes[turn.room.id].before(turn.fragments)
        messages, events = conversation(earlier, [turn.event, *turn.replies], persona, cast, tokens)
        turn.trace.context = tuple(event.id for event in events)
        others = {label(event.author, cast) for event in events if event.author.persona != persona.id}
        request = Request(system=system, context=context, messages=messages)
        return Brief(turn, persona, request, frozenset({*others, *company}))

"""Gathering what a persona knows as it starts to write."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVarTuple

import structlog

from bot.clock import Clock, deadline
from bot.events import OPENER, Event
from bot.llm import Gateway, Message, Request, estimate_tokens
from bot.llm.layout import LAYOUT_TOKENS
from bot.personas import Casts, Persona
from bot.personas.style import TOKENS, Style
from bot.prompts import conversation, label, labels, render
from bot.routing.portrait import Portrait, portray
from bot.scenes import Scenes
from bot.text.echoes import Passage
from bot.traits import Asker, Ledger
from bot.turns import Draft, Turn

log = structlog.get_logger()

AT_ONCE = 8  # each makes several reads, and hundreds together would all time out waiting for a connection
SOURCE_SECONDS = 20
TINY_EXCHANGES = 4  # a weak model reads only these of the persona's own, since it takes on any character that it reads
PORTRAIT_PARTS, SOURCE_PARTS = 2, 5  # a persona's own texts get half of the prompt, and each context source a fifth
# A history grows until it has this many events or no longer fits, and is then cut back to so many, in so much room.
MOST_EVENTS, KEPT_EVENTS, KEPT_SHARE = 96, 36, 0.6

Args = TypeVarTuple("Args")
ContextSource = Callable[[Turn, Persona, int], Awaitable[str]]
"""Gives a paragraph for the prompt, of about that many tokens at most, or nothing."""


@dataclass(frozen=True, slots=True)
class Brief:
    turn: Turn
    persona: Persona
    request: Request
    others: frozenset[str]  # those whose lines are cut from its reply
    draft: Draft = field(default_factory=Draft)  # where the reply goes as it is written
    players: frozenset[str] = frozenset()  # of the others, those whose label is never taken for an address

    def told(self, more: str) -> "Brief":
        return replace(self, request=replace(self.request, context=f"{self.request.context}\n{more}"))


class Briefing:
    def __init__(
        self,
        gateway: Gateway,
        clock: Clock,
        casts: Casts,
        scenes: Scenes,
        ledger: Ledger,
        sources: Sequence[ContextSource],
    ) -> None:
        self._gateway = gateway
        self._clock = clock
        self._casts = casts
        self._scenes = scenes
        self._ledger = ledger
        self._sources = sources
        self._gathering = asyncio.Semaphore(AT_ONCE)

    def over(self, scenes: Scenes, sources: Sequence[ContextSource]) -> "Briefing":
        """The same, for a conversation that is in none of the real windows, and with only these sources."""
        return Briefing(self._gateway, self._clock, self._casts, scenes, self._ledger, sources)

    async def prepare(self, turn: Turn, persona: Persona) -> Brief:
        cast, tokens = self._casts.at(turn.room), self._gateway.prompt_tokens(models=persona.chat_model)
        turn.outbox.start_prompt()
        async with self._gathering:
            character, notes = await asyncio.gather(
                self._ledger.character(Asker(turn.event.author, turn.room), persona, turn.reading),
                asyncio.gather(*(self._note(one, turn, persona, tokens // SOURCE_PARTS) for one in self._sources)),
            )
        company = [other.name for other in cast if other.id != persona.id]
        # A tiny model recites rules and quoted examples back, but does carry on a conversation that it is shown.
        is_tiny = self._gateway.has_weak_writer(persona.chat_model)
        member = label(turn.event.author, cast)
        portrait = portray(persona, character.core, member, tokens // PORTRAIT_PARTS, is_tiny=is_tiny)
        rehearsal = _rehearsal(portrait, member) if is_tiny else ()
        system = render(
            "persona_for_tiny_models" if is_tiny else "persona",
            persona=persona,
            portrait=portrait,
            principles=(principles := self._casts.library.principles),
        )
        context = render(
            "situation",
            is_prompted=turn.is_prompted,
            guidance=turn.guidance,
            traits=character.learned,
            is_tiny=is_tiny,
        )
        last_word = portrait.last_word and render("last_word", text=portrait.last_word, principles=principles)
        style = persona.style.under(*turn.outbox.styles)
        length = render("length", length=style.length) if style.length and not is_tiny else ""
        context = "\n\n".join(filter(None, [*notes, context, length, last_word]))
        spent = estimate_tokens("".join([system, context, *(message.text for message in rehearsal)]))
        spent += sum(prelude.tokens for prelude in turn.outbox.preludes)
        tokens = max(tokens - spent - (0 if is_tiny else LAYOUT_TOKENS), tokens // 5)
        messages, events = self._conversation(turn, persona, tokens, is_tiny=is_tiny)
        preludes = [await self._note(one.write, {event.id for event in events}) for one in turn.outbox.preludes]
        context = "\n\n".join(filter(None, [*preludes, context]))
        messages = (*messages[:-1], replace(messages[-1], images=turn.images))
        others = {name for author, name in labels(events, cast).items() if author.persona != persona.id}
        request = _in_style(Request(system=system, context=context, messages=(*rehearsal, *messages)), style)
        # What a persona has from its own file, and the names of those present, it takes from nobody's message.
        turn.reading.add(Passage(system), *map(Passage, {*others, *company}))
        voices = dict.fromkeys([*others, *company], False) | turn.outbox.voices
        not_its_own = frozenset(name for name, is_lent in voices.items() if not is_lent)
        turn = replace(turn, context=tuple(event.id for event in events))
        return Brief(turn, persona, request, not_its_own, players=not_its_own.intersection(turn.outbox.voices))

    def _conversation(
        self, turn: Turn, persona: Persona, tokens: int, *, is_tiny: bool
    ) -> tuple[tuple[Message, ...], list[Event]]:
        """The room as the persona is shown it, and the events that fitted."""
        cast, earlier = self._casts.at(turn.room), self._scenes.history(turn, persona.id)
        if is_tiny:
            earlier = _own_exchanges(earlier, persona)
        replies = [post for post in turn.replies if not self._scenes.retracted.takes_post(post)]
        turn.reading.add_events(replies := self._scenes.known(persona.id, replies))
        returns = self._scenes.returns(turn, persona.id)
        messages, events = conversation(earlier, current := [turn.event, *replies], persona, cast, tokens, returns)
        if not is_tiny and min(len(events) - len(current), MOST_EVENTS) < len(earlier):
            earlier = self._cut_back(turn, earlier, persona, tokens)
            messages, events = conversation(earlier, current, persona, cast, tokens, returns)
        return messages, events

    def _cut_back(self, turn: Turn, earlier: Sequence[Event], persona: Persona, tokens: int) -> list[Event]:
        """In one large step, since each cut voids the cache. However long the new message is, it cuts no deeper."""
        opener = [event for event in earlier[:-KEPT_EVENTS] if event.kind == OPENER]
        *rest, last = *opener, *earlier[-KEPT_EVENTS:]
        _, kept = conversation(rest, [last], persona, self._casts.at(turn.room), int(tokens * KEPT_SHARE))
        self._scenes[turn.room.id].outgrow(persona.id, {one.id for one in earlier} - {one.id for one in kept})
        return kept

    async def _note(self, source: Callable[[*Args], Awaitable[str]], *arguments: *Args) -> str:
        try:
            async with deadline(self._clock, self._clock.now() + SOURCE_SECONDS):
                return (await source(*arguments)).strip()
        except Exception:  # a forgetful answer is better than none
            log.exception("informant.failed", source=f"{source.__module__}.{getattr(source, '__name__', '')}")
            return ""


def _in_style(request: Request, style: Style) -> Request:
    most = TOKENS[style.length] if style.length else request.max_tokens
    return replace(request, max_tokens=most, temperature=style.temperature, sampling=style.sampling)


def _rehearsal(portrait: Portrait, member: str) -> tuple[Message, ...]:
    pairs = ((Message("user", f"{member}: {said}"), Message("assistant", reply)) for said, reply in portrait.examples)
    return tuple(message for pair in pairs for message in pair)


def _own_exchanges(events: Sequence[Event], persona: Persona) -> list[Event]:
    """A tiny model takes on any character whose lines it reads, and loops once it has read many of its own."""
    exchanges: list[list[Event]] = []
    asked: list[Event] = []
    for event in events:
        if not event.author.persona:
            asked = [event]
        elif event.author.persona == persona.id:
            exchanges.append([*asked, event])
            asked = []
    return [event for exchange in exchanges[-TINY_EXCHANGES:] for event in exchange]

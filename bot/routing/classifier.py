"""How much work a message needs, and what it is after."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from itertools import takewhile

import structlog

from bot.clock import Clock, deadline
from bot.events import MESSAGE, Event
from bot.judgements.routing import CLASSIFIER, DISTRESS, SEARCH_QUERY, Classification, Incoming, Level
from bot.judgements.screen import SCREEN, Instruction, WordingKind
from bot.judgements.search_query import MOST_SAMPLES, SearchQuery
from bot.llm import Gateway, ModelError, Tag
from bot.personas import Casts
from bot.prompts import Chat
from bot.prompts.transcript import LINE_TOKENS
from bot.routing.reflex import Reflex
from bot.scenes import Scenes
from bot.turns import Route, Turn

log = structlog.get_logger()

CONTEXT_MESSAGES, GIST_TOKENS = 6, 50
MAX_SECONDS = 20  # a finished reply may be waiting on it
SAMPLER_SECONDS = 5

Sampler = Callable[[Turn], Awaitable[Sequence[str]]]
"""Gives a few words of each of some texts that the reply may search, which show their language; or nothing."""


class Classifier:
    def __init__(
        self,
        gateway: Gateway,
        clock: Clock,
        casts: Casts,
        scenes: Scenes,
        reflex: Reflex,
        samplers: Sequence[Sampler] = (),
    ) -> None:
        self._gateway = gateway
        self._clock = clock
        self._casts = casts
        self._scenes = scenes
        self.reflex = reflex
        self._samplers = samplers

    def over(self, scenes: Scenes) -> "Classifier":
        """The same, for a conversation that is in none of the real windows."""
        return Classifier(self._gateway, self._clock, self._casts, scenes, self.reflex)

    async def route(self, turn: Turn, *, may_skip: bool = True, may_guess: bool = True) -> Route:
        """The reflex spares a capable model what is surely plain chat, and stands in for a weak one.

        A model that fails says SIMPLE if `may_guess`, and otherwise raises ModelError.
        """
        local = await self.reflex.judge(turn.said.text, self._cast_names(turn))
        samples = [] if self._gateway.models.is_cautious else await self._samples(turn)
        # It settles only English, which needs translating too if the documents are in something else.
        may_skip = may_skip and (not samples or any(map(self.reflex.can_read, samples)))
        if local.is_settled and not (may_skip and await self._stands_alone(turn)):
            local = replace(local, level=None, is_settled=False)
        if local.is_settled or self._gateway.models.is_cautious:
            return Route.by_reflex(local)
        if not (found := await self._ask(turn, samples)):  # an outage or a spent allowance must not hide distress
            if not may_guess:
                raise ModelError("the classifier gave no verdict")
            if turn.life.is_crowded and DISTRESS not in local.intents:  # or a burst would be a way past it
                self._gateway.budget.check(turn.room.server, turn.said.author.id)
                raise ModelError("the classifier gave no verdict during a burst")
            return Route(Level.SIMPLE, (DISTRESS,) if DISTRESS in local.intents else (), local=local)
        return Route(found.complexity, tuple(found.intents), local=local, query=_query_in(found, turn))

    async def translation(self, turn: Turn) -> str:
        """The query that its route would have, for a part that searches first. English on both sides costs no call."""
        if self._gateway.models.is_cautious or not (samples := await self._samples(turn)):
            return ""
        if self.reflex.can_read(turn.said.text) and any(map(self.reflex.can_read, samples)):
            return ""
        found = await self._ask(turn, samples)
        return _query_in(found, turn) if found else ""

    async def _samples(self, turn: Turn) -> list[str]:
        """Of the texts that the reply may search."""
        found: list[str] = []
        for sampler in self._samplers:
            try:
                async with deadline(self._clock, self._clock.now() + SAMPLER_SECONDS):
                    found += await sampler(turn)
            except Exception:  # the message is then searched for as it is
                log.exception("sampler.failed")
        return found[:MOST_SAMPLES]

    async def classify(self, turn: Turn) -> Classification:
        """Ask the model. One that fails says SIMPLE too."""
        return await self._ask(turn) or Classification(complexity=Level.SIMPLE)

    async def _ask(self, turn: Turn, samples: Sequence[str] = ()) -> Classification | None:
        case = Incoming(self._in_context(turn), self._casts.library.principles, samples)
        until = turn.deadline if turn.life.is_crowded else self._clock.now() + MAX_SECONDS
        try:
            async with deadline(self._clock, until):
                return await (SEARCH_QUERY if samples else CLASSIFIER).ask(self._gateway, case, turn.tag("classifier"))
        except (ModelError, TimeoutError) as error:
            log.warning("classifier.failed", cause=repr(error))
            return None

    async def accepts(self, wording: str, tag: Tag, kind: WordingKind = "trait") -> bool:
        """Whether these words may stand in a prompt. Unlike `classify` it fails closed, with ModelError."""
        found = await SCREEN.ask(self._gateway, Instruction(wording, self._casts.library.principles, kind), tag)
        return found.complexity is not Level.MANIPULATION

    async def cued_by(self, turn: Turn) -> list[str]:
        """If a rejected message is itself harmless, the ids of those that held the attempt."""
        is_harmless = await self._is_small_talk(turn.said, turn)
        return [event.id for event in self._unanswered_before(turn) if is_harmless]

    def _unanswered_before(self, turn: Turn) -> list[Event]:
        """The author's recent lines since the cast last spoke, which nothing has classified."""
        recent = reversed(self._scenes[turn.room.id].before(turn.fragments)[-CONTEXT_MESSAGES:])
        since = takewhile(lambda event: not event.author.persona, recent)
        return [event for event in since if event.author.id == turn.said.author.id]

    def _in_context(self, turn: Turn) -> Chat:
        """The author's unanswered lines whole, and the gist of the last exchange and of the cast's last post."""
        recent = self._scenes.before(turn, CONTEXT_MESSAGES)
        whole = {event.id for event in self._unanswered_before(turn)}
        posts = [event for event in recent if event.author.persona]
        wanted = whole | {event.id for event in (*recent[-2:], *posts[-1:])}
        earlier, cast = [event for event in recent if event.id in wanted], self._casts.at(turn.room)
        return Chat.of(turn.event, earlier, cast, lambda event: LINE_TOKENS if event.id in whole else GIST_TOKENS)

    async def _stands_alone(self, turn: Turn) -> bool:
        """Whether its own words are all that there is to judge."""
        event = turn.event
        if event.kind != MESSAGE or event.attachments or event.shown:
            return False
        if event.quote and not event.quote.author.persona:
            return False
        for earlier in self._unanswered_before(turn):  # a greeting may only cue those
            if not await self._is_small_talk(earlier, turn):
                return False
        return True

    async def _is_small_talk(self, event: Event, turn: Turn) -> bool:
        return await self.reflex.is_small_talk(event.text, self._cast_names(turn))

    def _cast_names(self, turn: Turn) -> list[str]:
        return [name for persona in self._casts.at(turn.room) for name in persona.names]


def _query_in(found: Classification, turn: Turn) -> str:
    """Not a mere copy of the message, which would cost the fast reply for nothing."""
    query = (found.query or "") if isinstance(found, SearchQuery) else ""
    return "" if query.casefold().split() == turn.said.text.casefold().split() else query

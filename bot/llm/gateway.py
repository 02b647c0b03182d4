"""The door that every model call goes through."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import structlog
from pydantic import BaseModel

from bot.clock import Clock
from bot.errors import ConfigError
from bot.llm.adapting import Adaptation, adaptation_to
from bot.llm.attempts import Sender, counted
from bot.llm.breaker import Breaker
from bot.llm.budget import Budget
from bot.llm.errors import MalformedError, ModelError, OverBudgetError, TransientError
from bot.llm.fair_limiter import FairLimiter
from bot.llm.forms import read_form
from bot.llm.lessons import Lessons
from bot.llm.messages import USUAL_REPLY_TOKENS, Message, OnText, Request, Tag
from bot.llm.models import Model, Models, find_model
from bot.llm.outgoing import fit_to, make_safe, with_form_spelt_out
from bot.llm.providers import Provider, real_providers
from bot.llm.retries import LONGEST_PAUSE, TRIES, first_answer
from bot.notifications import Notification, Notifier
from bot.scheduler import Scheduler
from bot.settings import Settings
from bot.store import Choices, Database

log = structlog.get_logger()

T = TypeVar("T")
F = TypeVar("F", bound=BaseModel)

MAX_ADAPTATIONS = 6  # in one call


@dataclass(frozen=True, slots=True)
class ModelFailed(Notification):
    """The notification that one attempt at a call failed. A retry may yet make it good."""

    model: str
    purpose: str


class Gateway:
    """The way to call a model, with budgets, retries and fallbacks.

    `write` and `judge` raise ModelError, or one of its kinds, when no usable answer comes.
    """

    def __init__(
        self,
        settings: Settings,
        models: Models,
        providers: Mapping[str, Provider],
        budget: Budget,
        clock: Clock,
        notifier: Notifier | None = None,
    ) -> None:
        self.models = models
        self.budget = budget
        self._notifier = notifier or Notifier()
        self._settings = settings
        self._providers = providers
        self._clock = clock
        self._preparations: dict[Model, asyncio.Task[None]] = {}
        self._sender = Sender(budget, FairLimiter(settings.max_model_calls, clock), clock)
        self._found: dict[str, Model] = {}
        self._breakers: defaultdict[Model, Breaker] = defaultdict(Breaker)
        self._lessons: defaultdict[Model, Lessons] = defaultdict(Lessons)

    async def prepare(self) -> None:
        """Load what the models need, or raise ConfigError. Costs nothing; a call made meanwhile waits its turn."""
        for model in (*self.models.chat, *self.models.utility):
            await self._prepare(model)

    def writers(self, models: Sequence[str] = ()) -> Sequence[Model]:
        """The chat models, unless `models` names others that can be used."""
        return self.usable(models) or self.models.chat

    def has_weak_writer(self, models: Sequence[str] = ()) -> bool:
        """Whether the first of `writers` is a tiny model."""
        return self.writers(models)[0].quirks.weak

    def prompt_tokens(self, *, utility: bool = False, models: Sequence[str] = ()) -> int:
        """How long a prompt may be, whichever of the models ends up reading it."""
        readers = [self._as_known(model) for model in (self.models.utility if utility else self.writers(models))]
        return prompt_room(readers, self._settings)

    async def write(
        self, request: Request, tag: Tag, *, on_text: OnText | None = None, models: Sequence[str] = ()
    ) -> Message:
        """Text or tool calls, from the chat models unless `models` names others."""
        with self.budget.calling_for(tag.member):  # with its retries and fallbacks
            return await self._call(self._order(models, self.models.chat), request, tag, on_text, lambda said: said)

    async def judge(self, form: type[F], request: Request, tag: Tag, *, models: Sequence[str] = ()) -> F:
        """The form filled in, by the utility models unless `models` names others."""
        order = self._order(models, self.models.utility)
        request = replace(request, form=form, is_judgement=True)
        with self.budget.calling_for(tag.member):
            return await self._call(order, request, tag, None, lambda said: read_form(form, said.text))

    async def close(self) -> None:
        for preparation in self._preparations.values():
            preparation.cancel()
        await asyncio.gather(*self._preparations.values(), return_exceptions=True)
        for provider in self._providers.values():
            await provider.close()

    async def fault_of(self, model: Model) -> str | None:
        """Why the model cannot be reached, if so. This costs nothing."""
        try:
            await self._prepare(model)
            await self._providers[model.adapter].ping(model)
        except (ConfigError, ModelError) as error:
            return str(error)
        return None

    def learned_about(self, model: Model) -> dict[str, Any]:
        """The quirks that its server's objections have shown lately."""
        return self._lessons[model].quirks(self._clock.now())

    def usable(self, specs: Iterable[str]) -> list[Model]:
        """The models that a persona names. One that cannot be used is logged and left out."""
        models = []
        for spec in specs:
            try:
                if spec not in self._found:
                    self._found[spec] = find_model(spec, self._settings, "A persona's model")
                models.append(self._found[spec])
            except ConfigError as error:
                log.warning("model.unusable", cause=str(error))
        return models

    def _order(self, specs: Sequence[str], usual: Sequence[Model]) -> Sequence[Model]:
        """Never the usual models in place of named ones, which may have been chosen to keep a conversation private."""
        if order := self.usable(specs) if specs else usual:
            return order
        raise ModelError(f"none of these can be used: {', '.join(specs)}")

    async def _prepare(self, model: Model) -> None:
        if model.adapter not in self._providers:
            raise ConfigError(f"no installed extension offers the provider {model.adapter!r}")
        if model not in self._preparations:
            self._preparations[model] = asyncio.create_task(self._providers[model.adapter].prepare(model))
        try:
            await asyncio.shield(self._preparations[model])  # one caller giving up must not stop it for the rest
        except Exception:
            self._preparations.pop(model, None)  # the network may be back for the next call
            raise

    async def _call(
        self, order: Sequence[Model], request: Request, tag: Tag, on_text: OnText | None, read: Callable[[Message], T]
    ) -> T:
        safe, now = make_safe(request), self._clock.now()
        # A resting model goes to the back. If all are resting each gets one try, so that the first to mend is used.
        order = sorted(order, key=lambda model: not self._breakers[model].allows(now))
        tries = TRIES if self._breakers[order[0]].allows(now) else 1
        last = next((model for model in reversed(order) if self._breakers[model].barred_until <= now), order[-1])
        adaptations: defaultdict[Model, list[Adaptation]] = defaultdict(list)

        async def attempt(model: Model) -> T:
            nonlocal safe
            if (wait := self._breakers[model].barred_until - self._clock.now()) > 0:
                raise TransientError(f"{model} asked to be left alone for another {wait:.0f} s", retry_after=wait)
            while True:
                adapted = self._as_known(model, adaptations[model])
                fitted = fit_to(adapted, safe)
                try:
                    with counted(tag):
                        message = await self._send(adapted, fitted, tag, on_text, is_last=model == last)
                        self._lessons[model].learn(adapted, fitted, adaptations[model], self._clock.now())
                        return read(message)
                except OverBudgetError:
                    raise
                except ModelError as error:
                    whole = {"text": error.said} if error.said and self._settings.log_text else {}
                    log.warning("model.failed", model=str(model), purpose=tag.purpose, cause=str(error), **whole)
                    self._notifier.publish(ModelFailed(str(model), tag.purpose))
                    adaptation = adaptation_to(error.complaint, adapted, fitted) if error.complaint else None
                    if adaptation and len(adaptations[model]) < MAX_ADAPTATIONS:
                        log.info("model.adapted", model=str(model), to=adaptation.subject, quirks=adaptation.quirks)
                        adaptations[model].append(adaptation)
                        continue
                    if isinstance(error, MalformedError):
                        safe = with_form_spelt_out(safe)
                    elif isinstance(error, TransientError) and error.retry_after > LONGEST_PAUSE:
                        self._breakers[model].bar(self._clock.now(), error.retry_after)
                    elif isinstance(error, TransientError) and not error.retry_after > 0:
                        self._breakers[model].failed(self._clock.now())  # a server that names a short pause is well
                    raise

        return await first_answer(order, attempt, self._clock, tries)

    async def _send(
        self, model: Model, request: Request, tag: Tag, on_text: OnText | None, *, is_last: bool
    ) -> Message:
        try:
            await self._prepare(model)
        except ConfigError as error:
            raise ModelError(str(error)) from None
        self._breakers[model].trying(self._clock.now())
        message = await self._sender.send(self._providers[model.adapter], model, request, tag, on_text, is_last=is_last)
        self._breakers[model].succeeded()
        return message

    def _as_known(self, model: Model, adaptations: Sequence[Adaptation] = ()) -> Model:
        quirks = self.learned_about(model)
        for adaptation in adaptations:
            quirks = quirks | adaptation.quirks
        return model.knowing(quirks)


@asynccontextmanager
async def open_gateway(
    settings: Settings,
    models: Models,
    database: Database,
    scheduler: Scheduler,
    providers: Mapping[str, Provider] | None = None,
    notifier: Notifier | None = None,
    choices: Choices | None = None,
) -> AsyncIterator[Gateway]:
    """`providers`, by name, stand in for the real ones."""
    budget = Budget(settings, database, scheduler, choices)
    await budget.load()
    in_use = real_providers(settings) if providers is None else providers
    gateway = Gateway(settings, models, in_use, budget, scheduler.clock, notifier)
    try:
        yield gateway
    finally:
        await gateway.close()


def prompt_room(readers: Sequence[Model], settings: Settings) -> int:
    """The longest prompt that all of these models take."""
    room = [
        max(context - one.output_tokens(USUAL_REPLY_TOKENS), context // 2)
        for one in readers
        if (context := one.quirks.context)
    ]
    room += [one.quirks.longest_prompt for one in readers if one.quirks.longest_prompt]
    return min([settings.prompt_tokens, *room])

"""The door that every model call goes through."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TypeVar

import structlog
from pydantic import BaseModel

from bot.clock import Clock, deadline
from bot.errors import ConfigError
from bot.llm.budget import Budget
from bot.llm.errors import MalformedError, ModelError, OverBudgetError, RefusedError, TransientError
from bot.llm.forms import describe_form, read_form
from bot.llm.messages import Message, OnText, Request, Tag, Usage, estimate_tokens
from bot.llm.models import Model, Models, find_model
from bot.llm.outgoing import estimate_input, estimate_message, fit_to, make_safe
from bot.llm.providers import Provider, real_providers
from bot.llm.retries import first_answer
from bot.scheduler import Scheduler
from bot.settings import Settings
from bot.store import Database

log = structlog.get_logger()

T = TypeVar("T")
F = TypeVar("F", bound=BaseModel)

_USUAL_REPLY_TOKENS = 1000


class Gateway:
    """`write` and `judge` raise ModelError, or one of its kinds, when no usable answer comes."""

    def __init__(
        self, settings: Settings, models: Models, providers: Mapping[str, Provider], budget: Budget, clock: Clock
    ) -> None:
        self.models = models
        self.budget = budget
        self._settings = settings
        self._providers = providers
        self._clock = clock
        self._preparations: dict[Model, asyncio.Task[None]] = {}

    async def prepare(self) -> None:
        """Load what the models need, or raise ConfigError. Costs nothing; a call made meanwhile waits its turn."""
        for model in (*self.models.chat, *self.models.utility):
            await self._prepare(model)

    def prompt_tokens(self, *, utility: bool = False) -> int:
        """How long a prompt may be, whichever of the models ends up reading it."""
        room = [
            model.quirks.context - model.output_tokens(_USUAL_REPLY_TOKENS)
            for model in (self.models.utility if utility else self.models.chat)
            if model.quirks.context
        ]
        return min([self._settings.prompt_tokens, *room])

    async def write(
        self, request: Request, tag: Tag, *, on_text: OnText | None = None, models: Sequence[str] = ()
    ) -> Message:
        """Text or tool calls, from the chat models unless `models` names others."""
        return await self._call(self._named(models) or self.models.chat, request, tag, on_text, lambda said: said)

    async def judge(self, form: type[F], request: Request, tag: Tag, *, models: Sequence[str] = ()) -> F:
        """The form filled in, by the utility models unless `models` names others."""
        order = self._named(models) or self.models.utility
        return await self._call(order, replace(request, form=form), tag, None, lambda said: read_form(form, said.text))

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
            await self._providers[model.provider].ping(model)
        except (ConfigError, ModelError) as error:
            return str(error)
        return None

    async def _in_time(self, call: Awaitable[T], request: Request) -> T:
        if not request.seconds:
            return await call
        try:
            async with deadline(self._clock, self._clock.now() + request.seconds):
                return await call
        except TimeoutError:
            raise TransientError(f"no answer within {request.seconds:.0f} s") from None

    def _named(self, specs: Sequence[str]) -> list[Model]:
        try:
            return [find_model(spec, self._settings, "A persona's model") for spec in specs]
        except ConfigError as error:
            log.warning("model.unusable", cause=str(error))
            raise ModelError(str(error)) from None

    async def _prepare(self, model: Model) -> None:
        if model not in self._preparations:
            self._preparations[model] = asyncio.create_task(self._providers[model.provider].prepare(model))
        try:
            await asyncio.shield(self._preparations[model])  # one caller giving up must not stop it for the rest
        except Exception:
            self._preparations.pop(model, None)  # the network may be back for the next call
            raise

    async def _call(
        self, order: Sequence[Model], request: Request, tag: Tag, on_text: OnText | None, read: Callable[[Message], T]
    ) -> T:
        safe = make_safe(request)

        async def attempt(model: Model) -> T:
            nonlocal safe
            try:
                message = await self._complete(model, safe, tag, on_text)
                if not (message.text.strip() or message.tool_calls):
                    raise MalformedError("the answer is empty")
                return read(message)
            except OverBudgetError:
                raise
            except ModelError as error:
                log.warning("model.failed", model=str(model), purpose=tag.purpose, cause=str(error))
                if request.form and isinstance(error, MalformedError):
                    safe = make_safe(replace(request, context=f"{request.context}\n{describe_form(request.form)}"))
                raise

        return await first_answer(order, attempt, self._clock)

    async def _complete(self, model: Model, request: Request, tag: Tag, on_text: OnText | None) -> Message:
        """One attempt, paid for however it ends."""
        try:
            await self._prepare(model)
        except ConfigError as error:
            raise ModelError(str(error)) from None
        fitted = fit_to(model, request)
        prompt, heard = estimate_input(fitted), ""

        def hear(text: str) -> None:
            nonlocal heard
            heard = text
            if on_text:
                on_text(text)

        with self.budget.reserve(tag, prompt + min(request.max_tokens, fitted.max_tokens)):
            try:
                completion = await self._in_time(self._providers[model.provider].complete(model, fitted, hear), request)
            except (asyncio.CancelledError, ModelError) as error:
                # No count comes with these, but the model was at work unless the server turned the call away.
                if heard or isinstance(error, asyncio.CancelledError | RefusedError | MalformedError):
                    self.budget.spend(tag, model, Usage(prompt, estimate_tokens(heard)))
                raise
            message, counted = completion.message, completion.usage
            usage = Usage(counted.input_tokens or prompt, counted.output_tokens or estimate_message(message))
            self.budget.spend(tag, model, usage)
        return message


@asynccontextmanager
async def open_gateway(
    settings: Settings,
    models: Models,
    database: Database,
    scheduler: Scheduler,
    providers: Mapping[str, Provider] | None = None,
) -> AsyncIterator[Gateway]:
    """`providers`, by name, stand in for the real ones."""
    budget = Budget(settings, database, scheduler)
    await budget.load()
    in_use = real_providers(settings) if providers is None else providers
    gateway = Gateway(settings, models, in_use, budget, scheduler.clock)
    try:
        yield gateway
    finally:
        await gateway.close()

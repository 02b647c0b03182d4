"""One attempt at one model. Vendor types stop here, and no SDK is imported until its model is prepared."""

import asyncio
from importlib import import_module
from typing import Protocol

from bot.llm.messages import Completion, OnText, Request
from bot.llm.models import Model
from bot.settings import Settings


class Provider(Protocol):
    async def prepare(self, model: Model) -> None:
        """Load what the model needs, or raise ConfigError. Never a paid call."""

    async def complete(self, model: Model, request: Request, on_text: OnText | None) -> Completion:
        """Ask a prepared model once, or raise ModelError. The request is already fitted to its quirks."""

    async def ping(self, model: Model) -> None:
        """Raise ModelError if a prepared model's server is out of reach or refuses the key. Never a paid call."""

    async def close(self) -> None: ...


def real_providers(settings: Settings) -> dict[str, Provider]:
    return {
        "openai": _OnDemand("openai", "OpenAIProvider", settings),
        "anthropic": _OnDemand("anthropic", "AnthropicProvider", settings),
        "local": _OnDemand("embedded", "EmbeddedProvider"),
    }


class _OnDemand:
    """Builds a provider in a thread when it is first needed, since importing an SDK takes about a second."""

    def __init__(self, module: str, name: str, *arguments: object) -> None:
        self._build = lambda: getattr(import_module(f"{__name__}.{module}"), name)(*arguments)
        self._building = asyncio.Lock()
        self._provider: Provider | None = None

    async def prepare(self, model: Model) -> None:
        async with self._building:
            provider = self._provider = self._provider or await asyncio.to_thread(self._build)
        await provider.prepare(model)

    async def complete(self, model: Model, request: Request, on_text: OnText | None) -> Completion:
        assert self._provider, "prepare comes first"
        return await self._provider.complete(model, request, on_text)

    async def ping(self, model: Model) -> None:
        assert self._provider, "prepare comes first"
        await self._provider.ping(model)

    async def close(self) -> None:
        if self._provider:
            await self._provider.close()

"""One attempt at one model. Vendor types stop here, and no SDK is imported until its model is prepared."""

from typing import Protocol

from bot.llm.messages import Completion, OnText, Request
from bot.llm.models import Model
from bot.llm.providers.on_demand import OnDemand
from bot.settings import Settings


class Provider(Protocol):
    """Calls the models of one kind of server."""

    async def prepare(self, model: Model) -> None:
        """Load what the model needs, or raise ConfigError. Never a paid call."""

    async def complete(self, model: Model, request: Request, on_text: OnText | None) -> Completion:
        """Ask a prepared model once, or raise ModelError. The request is already fitted to its quirks."""

    async def ping(self, model: Model) -> None:
        """Raise ModelError if a prepared model's server is out of reach or refuses the key. Never a paid call."""

    async def close(self) -> None: ...


def real_providers(settings: Settings) -> dict[str, Provider]:
    return {
        "openai": _LazyProvider("openai", "OpenAIProvider", settings),
        "anthropic": _LazyProvider("anthropic", "AnthropicProvider", settings),
        "local": _LazyProvider("embedded", "EmbeddedProvider"),
    }


class _LazyProvider(OnDemand[Provider]):
    async def prepare(self, model: Model) -> None:
        await (await self.get()).prepare(model)

    async def complete(self, model: Model, request: Request, on_text: OnText | None) -> Completion:
        return await (await self.get()).complete(model, request, on_text)

    async def ping(self, model: Model) -> None:
        await (await self.get()).ping(model)

    async def close(self) -> None:
        if self._built:
            await self._built.close()

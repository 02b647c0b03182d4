"""From the operator's settings to the models in use."""

import re
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import SecretStr

from bot.errors import ConfigError
from bot.llm.catalog import Quirks, load_catalog, load_quirks
from bot.llm.endpoints import Endpoint, load_endpoints
from bot.llm.messages import Request
from bot.settings import Settings

_HOSTED = ("openai", "anthropic")  # where both have a key, the first supplies the defaults


@dataclass(frozen=True, slots=True)
class Model:
    """A model's provider and name, with what is known about it."""

    provider: str
    name: str
    quirks: Quirks = field(default_factory=Quirks, compare=False)
    endpoint: Endpoint | None = None

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}"

    @property
    def adapter(self) -> str:
        return "openai" if self.endpoint else self.provider

    @property
    def is_from_extension(self) -> bool:
        return "." in self.adapter

    def knowing(self, quirks: dict[str, Any]) -> "Model":
        return replace(self, quirks=self.quirks.model_copy(update=quirks)) if quirks else self

    def effort_for(self, request: Request) -> str | None:
        """The reasoning effort to send, if any."""
        if request.is_judgement and self.quirks.stop_thinking == "effort":
            return "none"
        return None if self.quirks.reasoning_effort == "default" else self.quirks.reasoning_effort

    def output_tokens(self, visible: int, *, is_prose: bool = True) -> int:
        """The output limit to send, for a request that wants this much to be seen."""
        cap = self.quirks.reply_tokens if is_prose else None
        wanted = min(visible, cap or visible) + self.quirks.reasoning_tokens
        return min(wanted, self.quirks.longest_output or wanted)


@dataclass(frozen=True, slots=True, kw_only=True)
class Models:
    """Each list is a fallback order."""

    chat: tuple[Model, ...]
    utility: tuple[Model, ...]
    is_cautious: bool
    embedding: Model | None = None  # only where it is on a server

    @property
    def is_embedded(self) -> bool:
        return self.chat[0].provider == "local"


def choose_models(settings: Settings) -> Models:
    chat_specs, utility_specs = settings.chat_model, settings.utility_model
    if not chat_specs:
        provider = _default_provider(settings)
        defaults = load_catalog().defaults[provider]
        chat_specs = (f"{provider}:{defaults.chat}",)
        utility_specs = utility_specs or (f"{provider}:{defaults.utility}",)
    chat = tuple(find_model(spec, settings, "CHAT_MODEL") for spec in chat_specs)
    utility_specs = utility_specs or tuple(dict.fromkeys(_utility_beside(model, settings) for model in chat))
    utility = tuple(find_model(spec, settings, "UTILITY_MODEL") for spec in utility_specs)
    is_cautious = utility[0].quirks.weak if settings.cautious is None else settings.cautious
    return Models(chat=chat, utility=utility, is_cautious=is_cautious, embedding=find_embedding_model(settings))


def find_model(spec: str, settings: Settings, source: str) -> Model:
    """The model that `provider:name` stands for. If it cannot be used, a ConfigError says so and names `source`."""
    model = _as_shipped(spec, settings, source)
    return replace(model, quirks=load_quirks(settings.data_dir).over(model.quirks, str(model)))


def find_embedding_model(settings: Settings) -> Model | None:
    """None unless EMBEDDING_MODEL names a server's, and not a repository or a folder. May raise ConfigError."""
    spec = settings.embedding_model
    if not re.match(r"\w[\w.-]*\s*:(?![\\/])", spec) or Path(spec).is_dir():
        return None
    provider, _, name = (part.strip() for part in spec.partition(":"))
    if not name or provider.lower() not in ("openai", *load_endpoints(settings.data_dir)):
        raise ConfigError(
            f"EMBEDDING_MODEL is {spec!r}, but should be a Hugging Face repository, a folder, none, "
            "openai:NAME, or SERVER:NAME for a server in endpoints.yaml."
        )
    return _as_shipped(spec, settings, "EMBEDDING_MODEL")


def _as_shipped(spec: str, settings: Settings, source: str) -> Model:
    provider, _, name = (part.strip() for part in spec.partition(":"))
    provider = provider.lower()
    is_built_in = provider in (*_HOSTED, "local")
    if name and not is_built_in and (endpoint := load_endpoints(settings.data_dir).get(provider)):
        return Model(provider, name, load_catalog().quirks_of(f"openai:{name}", at_vendor=False), endpoint)
    if name and "." in provider:  # an extension's, which is looked for when the hearth opens
        return Model(provider, name)
    if not is_built_in or not name:
        raise ConfigError(
            f"{source} is {spec!r}, but a model is written openai:NAME, anthropic:NAME or local:REPO_OR_FOLDER. "
            "For Ollama, OpenRouter and the like, write openai:NAME and set OPENAI_BASE_URL, "
            "or name the server in endpoints.yaml."
        )
    key, base_url = access_to(provider, settings)
    if provider in _HOSTED and not (key or base_url):
        prefix = provider.upper()
        raise ConfigError(
            f"{source} names {spec}, but {prefix}_API_KEY is empty. "
            f"Set it in .env, or set {prefix}_BASE_URL to a server that needs no key."
        )
    if key and not (key.get_secret_value().isascii() and key.get_secret_value().isprintable()):
        raise ConfigError(f"{provider.upper()}_API_KEY holds a character that no key has. Copy it again into .env.")
    if provider == "local" and not find_spec("mistralrs"):
        raise ConfigError(
            f"The embedded model ({spec}) needs mistralrs, which is not installed. "
            "It is built only for Linux with glibc (x86-64, ARM64), Apple silicon and Windows on x86-64. "
            'There, run `uv sync --extra local` or `pip install ".[local]"` in Hearthside\'s source. '
            f"Anywhere, set OPENAI_API_KEY or ANTHROPIC_API_KEY, or OPENAI_BASE_URL for Ollama, and check {source}."
        )
    return Model(provider, name, load_catalog().quirks_of(f"{provider}:{name}", at_vendor=not base_url))


def access_to(provider: str, settings: Settings) -> tuple[SecretStr | None, str | None]:
    """A provider's key and base URL."""
    return {
        "openai": (settings.openai_api_key, settings.openai_base_url),
        "anthropic": (settings.anthropic_api_key, settings.anthropic_base_url),
    }.get(provider, (None, None))


def recipient_of(model: Model, settings: Settings) -> str:
    """Who reads what is sent to this model."""
    url = model.endpoint.url if model.endpoint else access_to(model.provider, settings)[1]
    vendors = {"openai": "OpenAI", "anthropic": "Anthropic", "local": "the operator's own machine"}
    return urlsplit(url or "").hostname or vendors.get(model.provider, model.provider)


def _default_provider(settings: Settings) -> str:
    for provider in _HOSTED:
        key, base_url = access_to(provider, settings)
        if base_url:
            raise ConfigError(
                f"{provider.upper()}_BASE_URL is set, but CHAT_MODEL is empty. "
                f"Name a model that the server offers, as in CHAT_MODEL={provider}:NAME."
            )
        if key:
            return provider
    return "local"


def _utility_beside(chat: Model, settings: Settings) -> str:
    """The vendor's cheap model; anywhere else, the chat model is the only one known to exist."""
    key, base_url = access_to(chat.provider, settings)
    return f"{chat.provider}:{load_catalog().defaults[chat.provider].utility}" if key and not base_url else str(chat)

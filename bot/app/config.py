"""All that the operator has set up."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from bot.errors import ConfigError
from bot.llm import Models, choose_models, find_model
from bot.llm.media import picture_service, speech_service, transcription_service
from bot.llm.prices import load_prices
from bot.personas import Library, load_library
from bot.settings import Settings
from bot.tools.mcp import Server, load_servers


@dataclass(frozen=True, slots=True)
class Config:
    """The settings, personas, models and MCP servers, read and checked."""

    settings: Settings
    library: Library
    models: Models
    servers: Mapping[str, Server]


def load_config(settings: Settings) -> Config:
    """Read the files that the settings point to, and check all that needs no connection."""
    library, models = load_library(settings), choose_models(settings)
    check_prices(settings, library, models)
    return Config(settings, library, models, load_servers(settings.data_dir))


def check_prices(settings: Settings, library: Library, models: Models) -> None:
    """Raise ConfigError if money is limited, and a model in use has no price."""
    if not settings.limits_cost:
        return
    services = (find(settings) for find in (picture_service, speech_service, transcription_service))
    in_use = [*models.chat, *models.utility, *(service.model for service in services if service)]
    in_use += filter(None, [models.embedding])
    for spec in (spec for persona in library.personas for spec in persona.own_models):
        with suppress(ConfigError):  # then it is not in use
            in_use.append(find_model(spec, settings, "A persona's model"))
    load_prices(settings.data_dir).require(in_use)

"""All that the operator has set up."""

from collections.abc import Mapping
from dataclasses import dataclass

from bot.llm import Models, choose_models
from bot.personas import Library, load_library
from bot.settings import Settings
from bot.tools.mcp import Server, load_servers


@dataclass(frozen=True, slots=True)
class Config:
    settings: Settings
    library: Library
    models: Models
    servers: Mapping[str, Server]


def load_config(settings: Settings) -> Config:
    """Check all that can be checked without connecting to anything."""
    return Config(settings, load_library(settings), choose_models(settings), load_servers(settings.data_dir))

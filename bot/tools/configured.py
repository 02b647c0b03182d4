"""The tools that need nothing from the engine. One that is not configured is left out."""

from importlib.util import find_spec

from bot.errors import ConfigError
from bot.llm import Gateway
from bot.llm.media import Painter, Speaker
from bot.settings import Settings
from bot.tools.calculation import calculate
from bot.tools.calendar import current_time
from bot.tools.dice import roll_dice
from bot.tools.media import drawing_tools, voice_tools
from bot.tools.toolbox import Tool


def configured_tools(settings: Settings, gateway: Gateway) -> list[Tool]:
    """Raise ConfigError if one is configured but cannot work."""
    tools = [calculate, current_time, roll_dice]
    if settings.web_search:
        tools += _web_tools(settings.web_search)
    if settings.image_model:
        tools += drawing_tools(Painter(settings.image_model, settings, gateway.budget))
    if settings.speech_model:
        tools += voice_tools(Speaker(settings.speech_model, settings, gateway.budget))
    return tools


def _web_tools(engine: str) -> list[Tool]:
    if not (find_spec("ddgs") and find_spec("trafilatura")):
        raise ConfigError(
            "WEB_SEARCH is set, but the web tools are not installed. "
            'Run `uv sync --extra web` or `pip install ".[web]"` in Hearthside\'s source, or leave WEB_SEARCH empty.'
        )
    # Imported here, so that a bot without them does not load an HTTP client to start.
    from bot.tools.fetching import Fetcher
    from bot.tools.searching import Searxng, search_ddgs
    from bot.tools.web import web_tools

    return web_tools(search_ddgs if engine == "ddgs" else Searxng(engine), Fetcher())

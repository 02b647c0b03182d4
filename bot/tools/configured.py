"""The tools that need nothing from the engine. One that is not configured is left out."""

from dataclasses import replace
from importlib.util import find_spec

from bot.errors import ConfigError
from bot.llm import Gateway
from bot.llm.media import Painter, Speaker, picture_service, speech_service, transcription_service
from bot.settings import Settings
from bot.tools.calculation import calculate
from bot.tools.calendar import current_time
from bot.tools.catalog import GROUPS
from bot.tools.dice import roll_dice
from bot.tools.media import drawing_tools, voice_tools
from bot.tools.toolbox import Tool


def configured_tools(settings: Settings, gateway: Gateway) -> list[Tool]:
    """Raise ConfigError if one is configured but cannot work."""
    tools = _free_tools(settings)
    if pictures := picture_service(settings):
        tools += drawing_tools(Painter(pictures, gateway.budget))
    if speech := speech_service(settings):
        tools += voice_tools(Speaker(speech, gateway.budget))
    return [replace(tool, is_repeatable=tool is not roll_dice) for tool in tools]  # or a bad roll could be undone


def configured_names(settings: Settings) -> list[str]:
    """The names of those tools, after the same checks, for a caller that has no gateway."""
    names = [tool.spec.name for tool in _free_tools(settings)]
    if picture_service(settings):
        names += GROUPS["pictures"]
    if speech_service(settings):
        names += GROUPS["voice"]
    transcription_service(settings)  # it is no tool, but is checked with the other media
    return names


def _free_tools(settings: Settings) -> list[Tool]:
    """Those that spend nothing from the budget."""
    return [calculate, current_time, roll_dice, *(_web_tools(settings.web_search) if settings.web_search else ())]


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

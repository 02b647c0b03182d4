import pytest

from bot.errors import ConfigError
from bot.tools import configured_tools
from bot.tools.configured import configured_names

PICTURES = {"image_model": "brush", "image_base_url": "http://127.0.0.1:1/v1"}
SPEECH = {"speech_model": "lark", "speech_base_url": "http://127.0.0.1:1/v1"}


@pytest.mark.parametrize("changes", [{}, PICTURES, SPEECH, {"web_search": "ddgs", **PICTURES, **SPEECH}])
async def test_the_tools_named_without_a_gateway_are_those_that_the_bot_gets(world, changes):
    settings = world.settings.model_copy(update=changes)
    assert configured_names(settings) == [tool.spec.name for tool in configured_tools(settings, world.hearth.gateway)]


def test_naming_them_finds_one_that_cannot_work(settings):
    with pytest.raises(ConfigError, match="SPEECH_BASE_URL is empty"):
        configured_names(settings.model_copy(update={"speech_model": "lark"}))

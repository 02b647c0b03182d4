import subprocess
import sys

import pytest

from bot.errors import ConfigError
from bot.llm import choose_models
from bot.settings import Settings

OLLAMA = {"openai_base_url": "http://models.test/v1"}


def chosen(**fields):
    models = choose_models(Settings(**fields))
    return [str(model) for model in models.chat], [str(model) for model in models.utility]


def quirks(spec, **fields):
    settings = Settings(chat_model=spec, openai_api_key="k", anthropic_api_key="k", **fields)
    return choose_models(settings).chat[0].quirks


def test_with_no_key_the_embedded_model_runs_cautiously():
    models = choose_models(Settings())
    assert str(models.chat[0]) == "local:HuggingFaceTB/SmolLM2-360M-Instruct"
    assert models.is_embedded and models.is_cautious


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_one_key_is_enough(provider):
    models = choose_models(Settings(**{f"{provider}_api_key": "k"}))
    assert {model.provider for model in models.chat + models.utility} == {provider}
    assert not models.is_embedded and not models.is_cautious


def test_a_dear_chat_model_gets_its_vendors_cheap_one_to_judge():
    _, utility = chosen(openai_api_key="k", anthropic_api_key="k", chat_model="anthropic:claude-opus-5-6")
    assert utility == chosen(anthropic_api_key="k")[1]


def test_another_server_is_only_asked_for_the_models_named():
    chat, utility = chosen(**OLLAMA, openai_api_key="k", chat_model="openai:qwen3:8b, openai:gemma3:12b")
    assert chat == utility == ["openai:qwen3:8b", "openai:gemma3:12b"]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"chat_model": "gpt-6-luna"}, "CHAT_MODEL.*openai:NAME"),
        ({"chat_model": "ollama:qwen3"}, "CHAT_MODEL.*OPENAI_BASE_URL"),
        ({"utility_model": "local:"}, "UTILITY_MODEL"),
        ({"openai_api_key": "k", "utility_model": "anthropic:x"}, "UTILITY_MODEL.*ANTHROPIC_API_KEY"),
        ({"openai_api_key": "sk-…abc"}, "OPENAI_API_KEY.*Copy it again"),
        (OLLAMA, "OPENAI_BASE_URL is set.*CHAT_MODEL=openai:NAME"),
    ],
)
def test_a_bad_choice_names_the_setting_and_the_remedy(fields, named):
    with pytest.raises(ConfigError, match=named):
        chosen(**fields)


def test_the_embedded_model_says_how_to_install_its_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "mistralrs", None)
    with pytest.raises(ConfigError, match="--extra local"):
        chosen()


@pytest.mark.parametrize("name", ["smollm2-360m", "SmolLM2-1.7B", "llama3.2:1b", "qwen3:0.6b", "gemma3:270m"])
def test_tiny_models_are_weak_wherever_they_are_served(name):
    assert quirks(f"openai:{name}", **OLLAMA).weak


@pytest.mark.parametrize("name", ["qwen3:8b", "llama3.2:11b", "gemma3:12b", "llama-3.1-405b", "minimax-m2"])
def test_larger_models_are_trusted(name):
    assert not quirks(f"openai:{name}", **OLLAMA).weak


def test_the_utility_model_decides_caution_unless_the_operator_does():
    assert not choose_models(Settings(**OLLAMA, chat_model="local:x/y", utility_model="openai:big")).is_cautious
    assert not choose_models(Settings(cautious=False)).is_cautious
    assert choose_models(Settings(openai_api_key="k", cautious=True)).is_cautious


def test_an_unknown_model_gets_what_its_server_is_sure_to_take():
    hosted, compatible = quirks("openai:gpt-9"), quirks("openai:something", **OLLAMA)
    assert (hosted.api, hosted.temperature, hosted.reasoning_effort) == ("responses", False, None)
    assert (compatible.api, compatible.token_parameter, compatible.reasoning_effort) == ("chat", "max_tokens", None)


@pytest.mark.parametrize(
    ("name", "effort", "temperature"),
    [
        ("claude-haiku-5-5", "low", False),
        ("claude-sonnet-5", "low", False),
        ("claude-opus-4-8", None, False),
        ("claude-haiku-4-5", None, True),
        ("claude-haiku-4-5-20251001", None, True),
    ],
)
def test_claude_generations_are_told_apart(name, effort, temperature):
    declared = quirks(f"anthropic:{name}")
    assert (declared.reasoning_effort, declared.temperature) == (effort, temperature)


@pytest.mark.slow
def test_choosing_models_imports_no_sdk():
    script = (
        "import sys, bot.llm, bot.settings; bot.llm.choose_models(bot.settings.Settings());"
        "print(*{'openai', 'anthropic', 'mistralrs', 'huggingface_hub'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""

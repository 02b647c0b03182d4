import re

import pytest

from bot.errors import ConfigError
from bot.files import shipped
from bot.llm.endpoints import load_endpoints
from bot.personas import load_library
from bot.settings import Settings, load_settings


def test_the_example_env_file_explains_every_setting_and_its_values_are_the_defaults(tmp_path):
    lines = re.findall(r"(?m)^#? ?([A-Z_]+=.*)$", shipped(".env.example").read_text(encoding="utf-8"))
    assert sorted(line.split("=")[0].lower() for line in lines) == sorted(Settings.model_fields)
    (env := tmp_path / ".env").write_text("\n".join(lines))
    assert load_settings(env).model_dump() == Settings().model_dump()


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("PROMPT_TOKENS=lots", "line 1: PROMPT_TOKENS: should be a whole number"),
        ("OPENAI_BASE_URL=localhost:11434", "OPENAI_BASE_URL: should start with http"),
        ("SHARD_IDS=0,1", "SHARD_IDS: needs SHARD_COUNT"),
        ("\n\nDISCORD_TOKN=hunter2", "line 3: DISCORD_TOKN: is not a setting. Did you mean DISCORD_TOKEN"),
        ("# mine\nDISCORD_TOKEN: hunter2", "line 2: should be NAME=value"),
        ('DISCORD_TOKEN="hunter2', "line 1: should be NAME=value"),
        ("DISCORD_TOKEN=\nhunter2", "line 2: should be NAME=value"),
        (r'DATA_DIR="C:\new"', "DATA_DIR: has a line break"),
    ],
)
def test_a_bad_setting_is_named_and_no_key_is_shown(tmp_path, line, complaint):
    (env := tmp_path / ".env").write_text(line)
    with pytest.raises(ConfigError, match=complaint) as caught:
        load_settings(env)
    assert "hunter2" not in str(caught.value).lower()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_env_file_is_read_as_people_write_it(tmp_path, encoding):
    lines = [
        'export DEFAULT_PERSONA = "Zoé"  # the host',
        "DEFAULT_PERSONA=",
        "discord_token=“abc”",
        "OPENAI_API_KEY= # later",
        "DAILY_TOKENS_TOTAL=300,000",
        "DAILY_TOKENS_PER_SERVER=200_000",
        "UNPROMPTED_SHARE=25%",
        "OPENROUTER_API_KEY=other",
        "ANTHROPIC_API_KEY=${OPENROUTER_API_KEY}",
    ]
    (env := tmp_path / ".env").write_bytes("\r\n".join(lines).encode(encoding))
    assert load_settings(env) == Settings(
        default_persona="Zoé",
        discord_token="abc",
        daily_tokens_total=300_000,
        daily_tokens_per_server=200_000,
        unprompted_share=0.25,
        anthropic_api_key="other",
    )


def test_the_environment_beats_the_file_and_takes_the_blame(tmp_path, monkeypatch):
    (env := tmp_path / ".env").write_text("PROMPT_TOKENS=900")
    monkeypatch.setenv("PROMPT_TOKENS", "9")
    with pytest.raises(ConfigError, match="The environment: PROMPT_TOKENS: should be at least 500"):
        load_settings(env)


def test_the_shipped_cast_profiles_and_principles_load(tmp_path):
    library = load_library(Settings(personas_dir=shipped("personas"), data_dir=tmp_path))
    assert len(library.personas) >= 3 and library.principles
    assert all(persona.description and persona.interests and persona.avatar for persona in library.personas)
    assert {name: profile.activation_threshold for name, profile in library.profiles.items()} == {
        "chat": 0.6,
        "game": 0.5,
        "code": 0.7,
        "academy": 0.65,
    }


def test_an_operators_profiles_change_and_add_to_the_shipped_ones(settings):
    settings.data_dir.mkdir()
    (settings.data_dir / "thermal.yaml").write_text("game: {heat_rate: 0.5}\nlibrary: {activation_threshold: 0.95}\n")
    profiles = load_library(settings).profiles
    assert (profiles["game"].heat_rate, profiles["game"].mention_boost) == (0.5, 0.6)
    assert (profiles["library"].activation_threshold, profiles["library"].mention_boost) == (0.95, 0.4)


def test_a_profile_added_to_a_checkouts_own_file_builds_on_chat(settings, tmp_path, monkeypatch):
    settings.data_dir.mkdir()
    (settings.data_dir / "thermal.yaml").write_bytes(shipped("data/thermal.yaml").read_bytes() + b"quiet:\n")
    monkeypatch.setattr("bot.personas.profiles.shipped", lambda name: tmp_path / name)
    assert load_library(settings).profiles["quiet"].mention_boost == 0.4


def test_a_data_file_under_both_endings_is_refused(settings):
    settings.data_dir.mkdir()
    for name in ("thermal.yaml", "thermal.yml"):
        (settings.data_dir / name).write_text("quiet:")
    with pytest.raises(ConfigError, match="only one can apply"):
        load_library(settings)


def test_a_variable_that_an_endpoint_names_is_no_misspelt_setting(tmp_path):
    (env := tmp_path / ".env").write_text(f"DATA_DIR={tmp_path}\nAZURE_OPENAI_API_KEY=“abc”\n", encoding="utf-8")
    with pytest.raises(ConfigError, match="Did you mean OPENAI_API_KEY"):
        load_settings(env)
    endpoint = "{url: 'https://azure.example/v1', key_variable: AZURE_OPENAI_API_KEY}"
    (tmp_path / "endpoints.yaml").write_text(f"endpoints: {{azure: {endpoint}}}")
    assert load_endpoints(load_settings(env).data_dir, env)["azure"].key.get_secret_value() == "abc"

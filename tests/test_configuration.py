import re

import pytest

from bot.errors import ConfigError
from bot.files import shipped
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
        ("PROMPT_TOKENS=lots", "PROMPT_TOKENS: Input should be a valid integer"),
        ("OPENAI_BASE_URL=localhost:11434", "OPENAI_BASE_URL: it should start with http"),
        ("SHARD_IDS=0,1", "SHARD_IDS needs SHARD_COUNT"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, line, complaint):
    (env := tmp_path / ".env").write_text(line)
    with pytest.raises(ConfigError, match=complaint):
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

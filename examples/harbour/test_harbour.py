"""The installed package, found by its entry point and run through the real command."""

import os
import subprocess
import sys

import pytest

PURSER = """\
name: Purser
decision_strategy: custom
adapters: [mention, harbour.ahoy]
tools: [harbour]
"""


@pytest.fixture
def hearthside(tmp_path):
    (tmp_path / "personas").mkdir()
    (tmp_path / "personas" / "purser.yaml").write_text(PURSER)
    settings = {"CHAT_MODEL": "harbour.parrot:grey", "EMBEDDING_MODEL": "none", "PATH": os.environ["PATH"]}

    def run(*arguments, typed=""):
        command = [sys.executable, "-m", "bot", *arguments]
        done = subprocess.run(command, input=typed, text=True, capture_output=True, cwd=tmp_path, env=settings)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_its_front_end_adapter_and_provider_carry_a_conversation(hearthside):
    said = hearthside("run", "--front-end", "harbour.quay", typed="ana: nice weather\nben: ahoy there\n")
    assert [line for line in said.splitlines() if line.startswith("<")] == ["<Purser> Squawk! ahoy there"]


def test_its_command_is_offered_in_the_terminal(hearthside):
    assert hearthside("chat", typed="/ferry mainland\n") == "To the mainland: 09:30, 21:00.\n"


def test_check_names_it(hearthside):
    assert "harbour" in hearthside("check")

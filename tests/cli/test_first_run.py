"""What a new user meets: the shipped cast on the embedded model, which the first run downloads."""

import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

pytestmark = pytest.mark.slow

SCENE = {
    "Bettany": ["hi Bettany, I missed my train", "is there anything to eat?", "I have a cat", "what do you bake?"],
    "Ozvaldo": ["Ozvaldo, I need a lawyer", "my neighbour is too loud", "what will it cost me?", "want a snack?"],
    "Ythel": ["Ythel, I lost my hat", "it was green", "how long have you been here?", "thanks, goodnight"],
}


def test_twelve_ordinary_lines_get_twelve_short_fresh_replies(tmp_path):
    typed = "\n".join(line for lines in SCENE.values() for line in lines)
    command = [sys.executable, "-m", "bot", "chat"]
    chat = subprocess.run(command, input=typed, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    replies = [line.split(": ", 1) for line in chat.stdout.splitlines() if line.startswith(tuple(SCENE))]
    assert [name for name, _ in replies] == [name for name, lines in SCENE.items() for _ in lines]
    assert len({text for _, text in replies}) == 12
    for name, text in replies:
        file = Path(__file__).parents[2] / "personas" / f"{name.lower()}.yaml"
        assert text not in YAML().load(file)["rejections"] and len(text.split()) < 60

import json
import socket

import pytest
from PIL import Image
from typer.testing import CliRunner

from bot.cli import app
from tests.fakes import FakeModel


@pytest.fixture
def replay(settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(lines, *options, use_model=False):
        rows = (
            {"id": number, "ts": f"2026-01-01T10:{minute:02}:00Z", "author": author, "text": text}
            for number, (minute, author, text) in enumerate(lines)
        )
        (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return CliRunner().invoke(app, ["replay", "chat.jsonl", *([] if use_model else ["--no-model"]), *options])

    return run


def test_it_reports_who_would_speak_why_and_at_what_cost(replay, tmp_path):
    lines = [
        (0, "ana", "hi Mira"),
        (0, "ana", "what do you make of Mars?"),
        (30, "ben", "is the bridge still out?"),
        (40, "ben", "oh well"),
    ]
    assert replay(lines).stdout.splitlines() == [
        "chat.jsonl: 4 messages, chat profile",
        "  Mira speaks on 2 (50.0%): 1 by mention, 1 by follow-up; the model would be asked about 1 more",
        "  Rook speaks on 0 (0.0%); the model would be asked about 1 more",
        "  Calls: 1 on who speaks, 2 replies, and up to 4 to judge them",
    ]
    assert not (tmp_path / "data").exists()


def test_whom_the_bot_serves_does_not_silence_a_log(replay, monkeypatch):
    monkeypatch.setenv("ALLOWED_SERVERS", "123")
    monkeypatch.setenv("ALLOWED_ROLES", "456")
    assert "Mira speaks on 1 " in replay([(0, "ana", "hi Mira")]).stdout


def test_the_dashboards_port_is_left_to_the_running_bot(replay, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setenv("WEB_PORT", str(taken.getsockname()[1]))
        assert "Mira speaks on 1 " in replay([(0, "ana", "hi Mira")]).stdout


def test_profiles_can_be_compared_and_drawn(replay, tmp_path):
    lines = [(0, ("ana", "ben")[n % 2], f"camp {n} by the night road") for n in range(15)]
    report = replay(lines, "--profile", "chat", "--profile", "game", "--plot", "heat.png").stdout
    assert [line.split()[1] for line in report.splitlines() if "Calls" in line] == ["0", "6"]
    assert Image.open(tmp_path / "heat.png").height > 4 * 100
    assert "There are: chat, game" in replay(lines, "--profile", "disco").stderr


def test_each_regular_can_stand_for_a_persona(replay):
    lines = [
        (0, "ben", "before"),
        *[(0, "sam", "ben: try this")] * 10,
        (1, "ben", "that did it, you star"),
        (1, "cy", "// hm"),
    ]
    rows = [json.loads(line) for line in replay(lines, "--as-each", "--json").stdout.splitlines()]
    assert [(row["log"], row["persona"], row["id"], row["speak"], row["candidate"]) for row in rows] == [
        ("chat.jsonl", "sam", 11, True, True),
        ("chat.jsonl", "sam", 12, False, False),
    ]


def test_a_personas_gate_may_be_at_a_named_endpoint(replay, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test")
    monkeypatch.setattr("bot.app.assembly.real_providers", lambda settings: {"openai": model})
    model = FakeModel()
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "endpoints.yaml").write_text("endpoints: {attic: {url: 'http://localhost:1/v1'}}")
    for file in settings.personas_dir.iterdir():
        file.write_text(file.read_text() + "gating_model: attic:big\n")
    assert replay([(0, "ben", "is the bridge still out?"), (30, "ben", "oh well")], use_model=True).exit_code == 0
    assert model.asked("speaker")

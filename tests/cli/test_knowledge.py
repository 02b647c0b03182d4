import json

import pytest
from typer.testing import CliRunner

from bot.cli import app


@pytest.fixture
def knowledge(settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.cli.startup.configure_logs", lambda *_, **__: None)
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/ferry.md").write_text("# Ferry\nA ticket costs 3 coins.")
    (tmp_path / "docs/tower.md").write_text("# Tower\nA ticket costs 5 coins.")
    env = {"PERSONAS_DIR": str(settings.personas_dir), "DATA_DIR": str(settings.data_dir), "EMBEDDING_MODEL": "none"}
    return lambda *arguments, stdin="": CliRunner().invoke(app, ["knowledge", *arguments], input=stdin, env=env)


def test_documents_are_added_once_found_listed_and_removed(knowledge):
    assert [knowledge("add", "docs").stdout for _ in range(2)] == ["2\n", "2\n"]
    asked = json.dumps({"question": "what does a ticket cost?", "history": [{"author": "ana", "text": "the tower!"}]})
    found, blank = map(json.loads, knowledge("search", "--json", stdin=f"{asked}\n\n").stdout.splitlines())
    assert found["documents"] == ["tower.md", "ferry.md"]
    assert found["confidence"] > blank["confidence"] == 0
    assert "ferry.md > Ferry\n      A ticket costs 3 coins." in knowledge("search", stdin="ferry\n").stdout
    assert knowledge("remove", "ferry.md").stdout == "1\n"
    assert knowledge("list").stdout == "tower.md  (passages: 1; the whole server)\n"


def test_a_document_keeps_to_its_server_room_and_personas(knowledge):
    knowledge("add", "docs/ferry.md", "--server", "5", "--room", "12", "--persona", "Mira")
    assert knowledge("list").stdout == ""
    assert knowledge("list", "--server", "5").stdout == "ferry.md  (passages: 1; channel 12, for mira)\n"
    assert "3 coins" in knowledge("search", "--server", "5", "--persona", "mira", stdin="ferry").stdout
    assert "no document called" in knowledge("remove", "ferry.md", "--server", "5", "--room", "13").stderr


def test_a_bad_path_or_a_clash_of_names_adds_nothing(knowledge, tmp_path):
    (tmp_path / "ferry.md").write_text("Another ferry.")
    (tmp_path / "empty.md").touch()
    for path, cause in (("typo", "no file or folder at typo"), ("ferry.md", "Two documents"), ("empty.md", "empty.md")):
        result = knowledge("add", "docs", path)
        assert result.exit_code == 1
        assert cause in result.stderr
    assert knowledge("list").stdout == ""


@pytest.mark.parametrize("line", ["ferry?", "[]", '{"question": 1}', '{"question": "a", "history": ["b"]}'])
def test_a_line_that_is_no_question_is_named(knowledge, line):
    result = knowledge("search", "--json", stdin=f'{{"question": "ferry"}}\n{line}\n')
    assert result.exit_code == 1
    assert "Line 2 should look like" in result.stderr

import json
import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.errors import ConfigError
from bot.files.chatlogs import read_log
from tests.world import GENERAL

KITE = {"id": 1, "ts": "2024-05-08T12:00:00", "author": "ana", "text": "I fly a kite at the café"}
SOUP = {"id": "2", "ts": "2024-05-08T14:00:00+02:00", "author": "ben", "text": "I made soup"}


def lines(*messages):
    return "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in messages)


def export(kind):
    message = {"id": "7", "type": "Default", "timestamp": "2024-05-08T12:00:00.1234567+00:00", "content": "a kite"}
    message["author"] = {"id": "1", "name": "ana", "nickname": "Annie", "isBot": False}
    messages = [message, message | {"id": "8", "type": "ChannelPinnedMessage"}, message | {"id": "9", "content": ""}]
    channel = {"id": "12", "type": kind, "categoryId": "10", "name": "kites"}
    return json.dumps({"guild": {"id": "5"}, "channel": channel, "messages": messages}, indent=2)


@pytest.fixture
def memory(settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.cli.startup.configure_logs", lambda *_, **__: None)

    def run(command, text, *options):
        (tmp_path / "log").write_text(text, encoding="utf-8")
        arguments = ["memory", command, "log" if command == "import" else "--json", "--persona", "mira", *options]
        env = {"PERSONAS_DIR": str(settings.personas_dir), "DATA_DIR": str(settings.data_dir)}
        return CliRunner().invoke(app, arguments, input=text, env=env).output.strip()

    return run


def stored(settings, query):
    with closing(sqlite3.connect(settings.data_dir / "hearthside.db")) as database:
        return database.execute(query).fetchall()


def test_a_log_is_imported_once_and_its_ids_come_back_as_it_gave_them(memory):
    assert [memory("import", lines(KITE, SOUP)) for _ in range(2)] == ["2", "0"]
    assert memory("search", "kites\n\nsoup\n", "--limit", "1").split() == ["[1]", "[]", '["2"]']
    assert memory("search", "kites\n", "--server", "5") == "[]"


def test_two_logs_that_both_count_from_one_share_no_source(memory, settings):
    assert [memory("import", lines(one)) for one in (KITE, SOUP | {"id": 1})] == ["1", "1"]
    assert len(stored(settings, "SELECT DISTINCT event FROM sources")) == 2


def test_an_import_leaves_out_asides_and_whoever_opted_out(memory, settings):
    memory("import", lines(KITE))
    with closing(sqlite3.connect(settings.data_dir / "hearthside.db")) as database, database:
        database.execute("INSERT INTO opt_outs (account) VALUES ('ben')")
    assert "Left out: 2" in memory("import", lines(SOUP, KITE | {"id": 3, "text": "// back soon"}))
    assert stored(settings, "SELECT text FROM records") == [(KITE["text"],)]


def test_a_log_with_a_bad_line_adds_nothing(memory):
    assert "line 2" in memory("import", lines(KITE, {"id": 2}))
    assert memory("search", "kite\n") == "[]"


@pytest.mark.parametrize(
    ("text", "options", "server", "room", "judged_by"),
    [
        (lines(KITE), [], "terminal", "", None),
        (lines(KITE), ["--server", "5", "--room", "12"], "5", "12", "12"),
        (export("GuildTextChat"), [], "5", "12", "12"),
        (export("GuildPublicThread"), [], "5", "12", "10"),
        (export("GuildPrivateThread"), [], "5", "12", "12"),
        (export("DirectTextChat"), [], "dm:1", "12", "12"),
    ],
    ids=["plain", "placed", "channel", "thread", "private thread", "dm"],
)
def test_an_import_keeps_its_audience(memory, settings, text, options, server, room, judged_by):
    assert memory("import", text, *options) == "1"
    query = "SELECT server, room, judged_by FROM records LEFT JOIN places USING (server, room)"
    assert stored(settings, query) == [(server, room, judged_by)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_log_is_read_however_it_was_saved(tmp_path, encoding):
    (path := tmp_path / "log").write_bytes(lines(KITE, SOUP).replace("\n", "\r\n\r\n").encode(encoding))
    events = read_log(path, GENERAL).events
    assert [(one.text, one.at) for one in events] == [(KITE["text"], 1715169600), (SOUP["text"], 1715169600)]


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        ("{oops}", "is not JSON"),
        ("[]", "is not a JSON object"),
        (lines(SOUP | {"ts": "01/02/2024"}), "not an ISO 8601 time"),
        (lines(SOUP | {"text": None}), "text: should be a valid string"),
        (lines(SOUP | {"id": 1}), "has the id 1 too"),
    ],
)
def test_a_bad_line_is_named(tmp_path, bad, complaint):
    (path := tmp_path / "log").write_text(lines(KITE) + "\n" + bad, encoding="utf-8")
    with pytest.raises(ConfigError, match=f"line 3: .*{complaint}"):
        read_log(path, GENERAL)

"""The operator's quirks.yaml."""

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.errors import ConfigError
from bot.llm import find_model
from bot.llm.catalog import load_quirks
from bot.settings import Settings
from tests.llm.fakes import TAG, Verdict, ask, chat_says
from tests.llm.test_openai import COMPATIBLE


def test_later_entries_override_earlier_ones_and_what_ships(tmp_path):
    (tmp_path / "endpoints.yaml").write_text("endpoints: {attic: {url: 'http://attic.test'}}")
    (tmp_path / "quirks.yaml").write_text(
        "models:\n  '*':\n    context: 4,096\n    weak: no\n  Attic:SmolLM2:*:\n    context: 2048\n"
    )
    settings = Settings(data_dir=tmp_path, **COMPATIBLE)
    near, far = (find_model(f"{name}:smollm2:1b", settings, "").quirks for name in ("attic", "openai"))
    assert (near.context, far.context, near.weak, near.tools) == (2048, 4096, False, False)


async def test_they_reach_the_request(served, server, tmp_path):
    (tmp_path / "quirks.yaml").write_text(
        "models:\n  openai:some-model:\n    context: 2048\n    stop_thinking: never\n    reasoning_effort: high\n"
        "    extra_body: {top_p: 0.9, temperature: 0.7, provider: {zdr: True}}\n"
    )
    server.responses = [chat_says('{"confidence": 1}')]
    gateway = await served(data_dir=tmp_path, **COMPATIBLE)
    await gateway.judge(Verdict, ask(temperature=0), TAG)
    wanted = {"reasoning_effort": "high", "top_p": 0.9, "temperature": 0, "provider": {"zdr": True}}
    assert server.body.items() >= wanted.items() and gateway.prompt_tokens() == 1024


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("openai:a:\n    imgaes: false", r"3.*imgaes.*images"),
        ("openai:a:\n    context: 8", r"3.*context.*500"),
        ("openai:a:\n    forms: xml", r"3.*forms: cannot be 'xml'"),
        ("openai:a:\n    extra_body: {stream: false}", r"3.*cannot hold stream"),
        ("openai:a:\n    temperature: 0", r"3.*true or false.*extra_body"),
        ("openai:a:\n    temperature: 0.7", r"3.*true or false.*extra_body"),
        ("openai:a:\n    extra_body: {top_p:0.8}", r"3.*top_p:0.8: has no value"),
        ("openai:a:\n    extra_body: {a: {top_p: 0,8}}", r"3.*8: has no value"),
        ("*qwen*:\n    tools: false", r"2.*starts with \*.*quotes"),
        ("qwen3:\n    tools: false", r"2.*such as openai:qwen3"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, entry, complaint):
    (tmp_path / "quirks.yaml").write_text(f"models:\n  {entry}\n")
    with pytest.raises(ConfigError, match=rf"quirks\.yaml\D+{complaint}"):
        load_quirks(tmp_path)


def test_check_shows_what_applies_and_warns_of_an_entry_that_fits_nothing(tmp_path, monkeypatch):
    (tmp_path / "quirks.yaml").write_text(
        "models:\n  openai:some-*: {images: off}\n  qwen3:8b: {without_tools: [remind, calcluate]}\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.cli.startup.configure_logs", lambda *_, **__: None)
    env = {name.upper(): value for name, value in COMPATIBLE.items()} | {"DATA_DIR": str(tmp_path)}
    said = CliRunner().invoke(app, ["check"], env=env).output
    assert 'openai:some-model {"images": false}' in said and "'qwen3:8b' fits no model in use" in said
    assert said.count("is no tool") == 1 and "'calcluate' is no tool. Did you mean 'calculate'?" in said

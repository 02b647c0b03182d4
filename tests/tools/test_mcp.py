import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from structlog.testing import capture_logs

from bot.errors import ConfigError
from bot.tools import ToolError
from bot.tools.mcp import Server, load_servers
from tests.fakes import use_tool
from tests.world import ANA, OWNER

SCRIPT = str(Path(__file__).with_name("mcp_server.py"))


@pytest.fixture
def load(tmp_path):
    def load(servers):
        (tmp_path / "mcp.yaml").write_text(f"servers: {servers}", encoding="utf-8")
        return load_servers(tmp_path, tmp_path / ".env")

    return load


def test_variables_come_from_the_environment_before_the_env_file_and_are_never_shown(load, tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("FIRST=stale\nSECOND=sesame\n")
    monkeypatch.setenv("FIRST", "open")
    server = load("{notes: {command: x, env: {KEY: '${FIRST} ${SECOND}'}}}")["notes"]
    assert server.env == {"KEY": "open sesame"} and "sesame" not in repr(server)


@pytest.mark.parametrize(
    ("servers", "complaint"),
    [
        ("{a: {command: x, url: 'http://127.0.0.1'}}", "either a command or a url"),
        ("{a: {command: x, headers: {k: v}}}", "headers only with a url"),
        ("{a: {command: x, roles: [Moderators]}}", "a role's id"),
        ("{memory: {command: x}}", "built-in tool or group"),
        ("{a__b: {command: x}}", "single dashes or underscores"),
        ("{a: {command: x, env: {KEY: '${NOT_SET}'}}}", "servers.a.env.KEY: needs NOT_SET"),
        ("{a: {url: 'http://127.0.0.1', headers: {k: sésame}}}", "plain ASCII"),
    ],
)
def test_a_mistake_is_named(load, servers, complaint):
    with pytest.raises(ConfigError, match=complaint):
        load(servers)


@pytest.mark.parametrize(
    ("fields", "permitted"),
    [
        ({}, ["owner"]),
        ({"roles": ["7"]}, ["ben"]),
        ({"roles": ["7", "managers"]}, ["ben", "owner"]),
        ({"roles": ["everyone"]}, ["ana", "ben", "owner"]),
    ],
)
def test_a_server_permits_its_roles_and_by_default_managers(fields, permitted):
    people = [ANA, replace(ANA, name="ben", roles=frozenset({"7"})), OWNER]
    assert [one.name for one in people if Server(command="x", **fields).permits(one)] == permitted


@pytest.mark.slow
def test_the_sdk_is_not_imported_with_the_bot():
    subprocess.run([sys.executable, "-c", "import sys, bot.app; sys.exit('mcp' in sys.modules)"], check=True)


def test_names_and_schemas_are_made_fit_for_the_model_apis():
    from bot.tools.mcp.schemas import safe_schema
    from bot.tools.mcp.session import safe_name

    pairs = [("a", "b.c"), ("a", "b/c"), ("a", "b_c"), ("a_b", "c"), ("a", "x" * 99), ("a", "x" * 98), ("a", "検索")]
    names = {safe_name(*pair) for pair in pairs}
    assert len(names) == len(pairs) and all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in names)
    assert safe_schema({"oneOf": []}) == {"type": "object", "properties": {}}


def test_a_schema_that_strict_servers_refuse_is_mended_at_any_depth():
    from bot.tools.mcp.schemas import safe_schema

    given = {
        "items": {"type": ["array", "null"], "required": True},
        "pair": {"anyOf": [{"type": "array", "items": [{"type": "array"}]}]},
        "lost": {"$ref": "#/$defs/Gone", "description": "Kept."},
        "options": {"type": "object", "$schema": "x", "required": ["absent"]},
    }
    assert safe_schema({"properties": given, "required": ["pair", "absent"]}) == {
        "type": "object",
        "required": ["pair"],
        "properties": {
            "items": {"type": ["array", "null"], "items": {}},
            "pair": {"anyOf": [{"type": "array", "items": {"anyOf": [{"type": "array", "items": {}}]}}]},
            "lost": {"description": "Kept."},
            "options": {"type": "object", "properties": {}},
        },
    }
    named = {"$defs": {"A": {"properties": {"a": {}}}}}
    assert safe_schema(named | {"$ref": "#/$defs/A"})["properties"] == {"a": {}}
    either = named | {"oneOf": [{"$ref": "#/$defs/A"}, {"properties": {"b": {}}}]}
    assert safe_schema(either)["properties"] == {"a": {}, "b": {}}


def test_the_cause_of_an_outage_is_told_without_the_servers_keys():
    from bot.tools.mcp import Server
    from bot.tools.mcp.connections import cause_of

    server = Server(url="https://wiki.test/s3cret?k=hush", headers={"Authorization": "Bearer sesame"})
    error = ExceptionGroup("", [ValueError("sesame has expired for /s3cret?k=hush")])
    assert cause_of(error, server) == "ValueError: [secret] has expired for /[secret]?[secret]=[secret]"


class Notes:
    """The test server, as the bot's operator would run it."""

    def __init__(self, world, transport):
        self.world, self.process, self.port = world, None, None
        self.config = {"command": sys.executable, "args": [SCRIPT], "env": {"KEY": "${NOTES_KEY}"}}
        if transport == "http":
            with socket.create_server(("127.0.0.1", 0)) as free:
                self.port = free.getsockname()[1]
            self.config = {"url": f"http://127.0.0.1:{self.port}/mcp", "headers": {"X-Key": "${NOTES_KEY}"}}

    @property
    def tools(self):
        return {tool.spec.name.partition("__")[2]: tool for tool in self.world.hearth.toolbox if "notes" in tool.groups}

    async def come_up(self):
        if self.port:
            self.process = await asyncio.create_subprocess_exec(sys.executable, SCRIPT, str(self.port))
        async with asyncio.timeout(60):
            while not self.tools:
                self.world.clock.advance(300)
                await asyncio.sleep(0.1)

    async def go_down(self):
        if self.process:
            if self.process.returncode is None:
                self.process.kill()
            await self.process.wait()


@pytest.fixture(params=["stdio", "http"])
async def notes(request, world, monkeypatch):
    monkeypatch.setenv("NOTES_KEY", "sesame")
    notes = Notes(world, request.param)
    servers = {"missing": {"command": str(world.settings.data_dir / "absent")}, "notes": notes.config}
    (world.settings.data_dir / "mcp.yaml").write_text(json.dumps({"servers": servers}))
    with capture_logs() as notes.logs:
        try:
            await world.extend("mira", "tools: [calculate, notes]\n")
            await notes.come_up()
            yield notes
        finally:
            await notes.go_down()
    assert "sesame" not in repr(notes.logs)


@pytest.mark.slow
async def test_a_real_servers_tools_work_for_a_manager_beside_a_dead_server(notes, world, run):
    tools = notes.tools
    assert ("mcp.down", "missing") in [(log["event"], log.get("server")) for log in notes.logs]
    assert not tools["add"].changes_world and tools["sketch"].changes_world
    assert await run(tools["key"]) == "sesame"
    assert await run(tools["sketch"]) == "[image left out]"
    with pytest.raises(ToolError, match="damp"):
        await run(next(tool for name, tool in tools.items() if name.startswith("notes_burn")))
    with pytest.raises(ToolError, match="integer"):
        await run(tools["add"], a="one", b=2)

    world.model.classify("COMPLEX_LOW")
    world.model.script["reply"] = lambda call: (
        "So." if call.request.messages[-1].tool_results else use_tool("mcp_notes__add", a=4000, b=321)
    )
    await world.say("Mira, add them up", by=ANA)
    assert "no tool named mcp_notes__add" in world.model.last_prompt
    await world.say("Mira, add them up", by=OWNER)
    assert "4321" in world.model.last_prompt


@pytest.mark.slow
async def test_a_killed_server_loses_its_tools_until_it_is_back_and_a_child_ends_with_the_bot(notes, world, run):
    add, first = notes.tools["add"], int(await run(notes.tools["pid"]))
    os.kill(first, signal.SIGKILL)
    await notes.go_down()
    with pytest.raises(ToolError, match="was lost"):
        await run(add, a=1, b=2)
    await world.until(lambda: not notes.tools)
    assert await world.say("hi Mira")

    await notes.come_up()
    second = int(await run(notes.tools["pid"]))
    os.kill(second, signal.SIGKILL)  # this time, with no call to show it
    await notes.go_down()
    world.clock.advance(30)
    await world.until(lambda: not notes.tools)

    await notes.come_up()
    third = int(await run(notes.tools["pid"]))
    await world.stop()
    if not notes.port:
        with pytest.raises(ProcessLookupError):
            os.kill(third, 0)

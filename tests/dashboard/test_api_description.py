"""The OpenAPI file, and the examples."""

import asyncio
import html
import json
import os
import re
import sys
from pathlib import Path

import pytest

from tests.dashboard.programs import ROOM, program
from tests.world import GENERAL

EXAMPLES = Path(__file__).parents[2] / "examples" / "http"


async def test_every_command_has_a_path_with_its_options(web, world):
    whole = (await (await web.stranger()).get("/api/openapi.json")).json()
    paths, prefix = whole["paths"], "/api/rooms/{room}/commands/"
    described = {path.removeprefix(prefix).replace("/", " ") for path in paths if path.startswith(prefix)}
    assert described == world.hearth.controls.commands.keys() - {"dashboard"}
    assert {"/api/rooms", "/api/rooms/{room}/events", "/api/rooms/{room}/tokens"} <= paths.keys()
    mode = paths[f"{prefix}channel/mode"]["post"]
    assert mode["x-rank"] == "manager"
    assert "mention" in mode["requestBody"]["content"]["application/json"]["schema"]["properties"]["mode"]["enum"]
    assert whole["servers"] == [{"url": web.address}]
    for part, name in re.findall(r'"#/components/(\w+)/([^"]+)"', json.dumps(whole)):
        assert name in whole["components"][part]
    refusal = (await (await web.stranger()).get("/api/rooms")).json()
    assert refusal.keys() == whole["components"]["schemas"]["Outcome"]["properties"].keys()


async def run(web, client, *command):
    given = {"HEARTHSIDE_ROOM": web.address + ROOM, "HEARTHSIDE_TOKEN": client.token["secret"]}
    env = {"PATH": os.environ["PATH"], "PYTHONUTF8": "1", **given}
    process = await asyncio.create_subprocess_exec(*command, env=env, stdout=asyncio.subprocess.PIPE)
    said, _ = await process.communicate()
    assert process.returncode == 0
    return said.decode()


@pytest.mark.parametrize("source", ["files", "page"])
async def test_the_examples_run(web, world, source):
    client = await program(web, "everything")
    event, command = ((sys.executable, EXAMPLES / name) for name in ("post_event.py", "run_command.py"))
    if source == "page":
        page = (await (await web.signed_in()).get(f"/rooms/{GENERAL.id}/tokens")).text
        event, command = (("sh", "-c", html.unescape(one)) for one in re.findall("<code>(curl .*?)</code>", page, re.S))
    said = await run(web, client, *event)
    (reply,) = (post for post in world.venue.posts.values() if post.face)
    assert reply.text in said
    await run(web, client, *command)
    assert world.hearth.casts.at(GENERAL).mode == "mention"

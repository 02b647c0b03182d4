"""The dashboard of a bot that runs as a process."""

import asyncio
import copy
import re
import sys

import httpx2
import pytest
from aiohttp.test_utils import unused_port

from tests.e2e.payloads import snowflake
from tests.e2e.stage import Stage

pytestmark = pytest.mark.slow

MANAGE_SERVER = 1 << 5


async def link_for(stage: Stage, **how) -> tuple[str, dict[str, str]]:
    address, code = re.search(r"<(.+)/enter#(.+)>", await stage.slash("dashboard", **how)).groups()
    return address, {"code": code}


async def test_a_member_enters_loses_a_role_and_is_watching_when_the_bot_stops(stage: Stage) -> None:
    roles = stage.discord.guilds[stage.guild]["roles"]
    roles.append(roles[0] | {"id": snowflake(), "name": "staff", "position": 2, "permissions": str(MANAGE_SERVER)})
    stage.discord.roles[stage.ana["id"]] = [roles[-1]["id"]]
    hidden = stage.discord.add_channel(stage.guild, "hidden", only_for=[stage.ben])
    stage.env = {"WEB_PORT": str(unused_port()), "EMBEDDING_MODEL": "none"}
    await stage.start()
    address, entry = await link_for(stage, by=stage.ana)
    async with httpx2.AsyncClient(base_url=address, trust_env=False, timeout=30) as ana:
        assert (await ana.post("/enter", json=entry)).status_code == 204
        page = await ana.get("/", follow_redirects=True)
        assert page.url.path == f"/rooms/{stage.general}/live" and "Tavern" in page.text and hidden not in page.text
        assert (await ana.get(f"/rooms/{hidden}/live")).status_code == 404

        change = f"/api/rooms/{stage.general}/commands/channel/mode"
        assert (await ana.post(change, json={"mode": "off"})).json()["outcome"] == "done"
        stage.discord.roles.clear()
        assert (await ana.post(change, json={"mode": "off"})).status_code == 403

        async with ana.stream("GET", f"/rooms/{stage.general}/live/changes") as stream:
            lines = stream.aiter_lines()
            assert "changed" in await anext(lines)
            assert await stage.stop() == 0
            await lines.aclose()
    assert "Traceback" not in stage.log and "[error" not in stage.log and entry["code"] not in stage.log


async def test_each_shard_process_has_its_own_address_and_takes_only_its_own_links(stage: Stage) -> None:
    shards = [copy.copy(stage), copy.copy(stage)]
    for number, shard in enumerate(shards):
        while (int(shard.guild) >> 22) % 2 != number:
            shard.guild = stage.discord.add_guild("Another")
            shard.general = stage.discord.add_channel(shard.guild, "general")
        (home := stage.home / str(number)).mkdir()
        shard.home, shard.env = home, {"SHARD_COUNT": "2", "SHARD_IDS": str(number), "EMBEDDING_MODEL": "none"}
        shard.env["WEB_PORT"] = str(unused_port())
    try:
        await asyncio.gather(*(shard.start() for shard in shards))
        links = [await link_for(shard, by=stage.ana) for shard in shards]
        async with httpx2.AsyncClient(trust_env=False, timeout=30) as ana:
            for shard, (address, entry), (other, _) in zip(shards, links, links[::-1], strict=True):
                assert address.endswith(f":{shard.env['WEB_PORT']}")
                assert [(await ana.post(f"{at}/enter", json=entry)).status_code for at in (other, address)] == [
                    401,
                    204,
                ]
            pages = [await ana.get(f"{at}/rooms/{shard.general}/me") for at, _ in links for shard in shards]
        assert [page.status_code for page in pages] == [200, 404, 404, 200]
    finally:
        for shard in shards:
            if shard.process and shard.process.returncode is None:
                shard.process.kill()
                await shard.process.wait()


async def test_while_it_is_off_the_bot_imports_no_web_server(stage: Stage) -> None:
    lists_modules = "import atexit, sys; atexit.register(lambda: print('MODULES', *sys.modules))"
    stage.command = (sys.executable, "-c", f"{lists_modules}; from bot.cli import app; app()", "run")
    stage.env = {"EMBEDDING_MODEL": "none"}
    await stage.start()
    await stage.ask("hi Mira")
    assert "WEB_PORT" in await stage.slash("dashboard")
    assert await stage.stop() == 0
    modules = set(stage.log.partition("MODULES")[2].split())
    assert not modules & {"fastapi", "starlette", "uvicorn"}
    ours = {name.removeprefix("bot.dashboard.") for name in modules if name.startswith("bot.dashboard.")}
    assert ours == {"setup", "door", "words"}

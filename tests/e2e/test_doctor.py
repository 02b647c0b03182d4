import asyncio
import json
import sys

import pytest

from tests.e2e.stage import COMMAND, MODEL_KEY, Stage

pytestmark = pytest.mark.slow


async def doctor(stage: Stage) -> int:
    stage.command = (COMMAND, "doctor")
    status = await asyncio.wait_for((await stage.launch()).wait(), 120)
    assert "Traceback" not in stage.log and MODEL_KEY not in stage.log and stage.discord.token not in stage.log
    assert "[warning" not in stage.log
    return status


async def test_a_healthy_bot_passes_without_joining_the_gateway(stage: Stage) -> None:
    stage.model.reply = lambda call: (
        ("calculate", {"expression": "1234 * 5678"}) if call.tools and "7006652" not in call.prompt else "Hello."
    )
    stage.discord.gateway.refuse_with = 4004
    await stage.discord.set_silenced(stage.discord.add_channel(stage.guild, "rules"), True)
    assert await doctor(stage) == 0
    assert stage.log.count("calls a tool") == 2 and len(stage.model.calls) == 8
    assert "note  Public Bot" in stage.log and "#rules (Send Messages" in stage.log


async def test_every_fault_is_found_in_one_run_each_with_its_remedy(stage: Stage) -> None:
    stage.discord.application_flags = 0
    stage.discord.add_channel(stage.discord.add_guild("Cellar", webhooks=False), "general")
    stage.personas["mira"] = "name: [unclosed\n"
    stage.env |= {"DATABASE_URL": "nonsense", "SPEECH_MODEL": "tts"}
    (stage.home / "data").mkdir()
    servers = {"servers": {"mute": {"command": sys.executable, "args": ["-c", "pass"]}}}
    (stage.home / "data" / "mcp.yaml").write_text(json.dumps(servers))
    assert await doctor(stage) == 1
    for expected in (
        "mira.yaml",
        "SPEECH_BASE_URL is empty",
        "switch on Message Content Intent",
        "ok    Server Tavern",
        "FAIL  Server Cellar: The bot lacks Manage Webhooks",
        "FAIL  Database: DATABASE_URL should look like",
        "FAIL  MCP mute",
        "FAIL  Model openai:scripted-chat: No tool call",
        "note  Model openai:scripted-utility: No tool call",
        "7 failed",
    ):
        assert expected in stage.log


async def test_a_refused_token_and_a_refused_key_are_both_explained(stage: Stage) -> None:
    stage.env["DISCORD_TOKEN"], stage.model.status = "not-the-token", 401
    assert await doctor(stage) == 1
    assert "Reset Token" in stage.log and "OPENAI_API_KEY" in stage.log


async def test_a_server_that_wants_two_factors_of_the_owner_is_named(stage: Stage) -> None:
    stage.discord.guilds[stage.guild]["mfa_level"] = 1
    assert await doctor(stage) == 1
    assert "FAIL  Server Tavern: It requires two-factor" in stage.log


async def test_no_model_is_called_while_a_setting_is_bad(stage: Stage) -> None:
    stage.env["PROMPT_TOKENS"] = "many"
    assert await doctor(stage) == 1
    assert "PROMPT_TOKENS" in stage.log and "ok    Token" in stage.log and not stage.model.calls

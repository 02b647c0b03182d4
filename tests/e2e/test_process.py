"""What an operator sees: how the process starts, refuses to start, stops, and what it logs."""

import asyncio
import re
import signal
import socket

import pytest

from tests.e2e.call import Call
from tests.e2e.model_server import SHORT_REPLY
from tests.e2e.post import authors
from tests.e2e.stage import MODEL_KEY, Stage

pytestmark = pytest.mark.slow

COMPLAINT = re.compile(r"\[(warning|error|critical)|Warning:")


async def refusal(stage: Stage) -> str:
    """Start a bot that must give up, with one plain message and no other complaint, and return its output."""
    process = await stage.launch()
    assert await asyncio.wait_for(process.wait(), 60) == 1
    assert "Traceback" not in stage.log and not COMPLAINT.search(stage.log)
    return stage.log


@pytest.mark.parametrize("token", ["not-the-token", "pasted\nin-two-lines"])
async def test_a_bad_token_is_explained(stage: Stage, token: str) -> None:
    stage.env["DISCORD_TOKEN"] = token
    message = await refusal(stage)
    assert "DISCORD_TOKEN" in message and "Reset Token" in message


async def test_a_missing_intent_is_explained_before_connecting(stage: Stage) -> None:
    stage.discord.application_flags = 0
    assert "switch on Message Content Intent" in await refusal(stage)


@pytest.mark.parametrize(
    ("code", "remedy"), [(4014, "switch on Message Content Intent"), (4004, "Reset Token"), (4011, "SHARD_COUNT")]
)
async def test_a_refusal_by_the_gateway_is_explained(stage: Stage, code: int, remedy: str) -> None:
    stage.discord.gateway.refuse_with = code
    assert remedy in await refusal(stage)


async def test_an_unreachable_discord_is_explained(stage: Stage) -> None:
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        stage.env["LOOPBACK_DISCORD"] = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert "Could not reach Discord" in await refusal(stage)


async def test_a_bad_setting_is_named(stage: Stage) -> None:
    stage.env["SHARD_COUNT"] = "several"
    assert "SHARD_COUNT" in await refusal(stage)


async def test_a_bad_persona_file_is_named(stage: Stage) -> None:
    stage.personas["mira"] = "name: Mira\ndescription: [unclosed\n"
    assert "mira.yaml" in await refusal(stage)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
async def test_a_signal_in_mid_turn_drops_a_stuck_reply_and_exits_cleanly(stage: Stage, how: signal.Signals) -> None:
    stage.model.first_token_s = 600
    await stage.start()
    await stage.discord.say(stage.general, stage.ana, "hi Mira")
    await stage.until(lambda: stage.model.prose_calls, "the turn to begin")
    assert await stage.stop(how) == 0
    assert "Traceback" not in stage.log and not stage.discord.posts


async def test_a_reply_that_is_nearly_done_is_still_posted_after_sigterm(stage: Stage) -> None:
    async def hold_until_stopping(_call: Call) -> None:
        await stage.until(lambda: "discord.stopping" in stage.log, "the signal to arrive")

    stage.model.intercept = hold_until_stopping
    await stage.start()
    await stage.discord.say(stage.general, stage.ana, "hi Mira")
    await stage.until(lambda: stage.model.prose_calls, "the turn to begin")
    assert await stage.stop() == 0
    assert authors(stage.discord.posts) == ["Mira"]


async def test_sigterm_while_logging_in_exits_cleanly(stage: Stage) -> None:
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.setblocking(False)
        stage.env["LOOPBACK_DISCORD"] = f"127.0.0.1:{silent.getsockname()[1]}"
        await stage.launch()
        login, _ = await asyncio.wait_for(asyncio.get_running_loop().sock_accept(silent), 60)
        with login:
            assert await stage.stop() == 0
    assert "Traceback" not in stage.log


async def test_a_process_serves_only_its_own_shards(stage: Stage) -> None:
    discord = stage.discord
    rooms = {(int(stage.guild) >> 22) % 2: stage.general}
    while len(rooms) < 2:
        guild = discord.add_guild("Elsewhere")
        rooms[(int(guild) >> 22) % 2] = discord.add_channel(guild, "general")
    stage.env |= {"SHARD_COUNT": "2", "SHARD_IDS": "1"}
    await stage.start()
    await discord.say(rooms[0], stage.ben, "hi Rook")
    await stage.ask("hi Mira", where=rooms[1])
    assert authors(discord.posts) == ["Mira"]


async def test_a_start_logs_the_invite_link_and_no_warning(stage: Stage) -> None:
    await stage.start()
    assert re.search(rf"client_id={stage.discord.bot['id']}&\S*permissions=275414895680", stage.log)
    assert not COMPLAINT.search(stage.log)


async def test_the_log_holds_no_message_text_and_no_keys(stage: Stage) -> None:
    stage.env["LOG_LEVEL"] = "debug"
    await stage.start()
    await stage.ask("Mira, my greyhound is called Biscuit")
    stage.model.status = 400
    await stage.ask("Mira, and my cat is called Zanzibar")
    await stage.stop()
    (webhook,) = stage.discord.webhooks.values()
    for secret in ("Biscuit", "Zanzibar", SHORT_REPLY[:30], stage.discord.token, MODEL_KEY, webhook["token"]):
        assert secret not in stage.log

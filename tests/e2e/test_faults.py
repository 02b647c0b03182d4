"""A spent budget and a provider's outage, from outside."""

import signal

import pytest

from tests.e2e.stage import Stage

pytestmark = pytest.mark.slow


async def test_a_budget_holds_across_a_kill(stage: Stage) -> None:
    elsewhere = stage.discord.add_channel(stage.discord.add_guild("Elsewhere"), "general")
    stage.env["DAILY_TOKENS_PER_SERVER"] = "4000"
    stage.model.reply = lambda call: "On and on. " * 1500
    await stage.start()
    await stage.ask("Mira, tell me everything")
    await stage.until(lambda: "turn.answered" in stage.log, "the stream to be read to its end", 60)
    await stage.settle()
    await stage.stop(signal.SIGKILL)
    await stage.start()
    calls, posts = len(stage.model.calls), len(stage.discord.standing)
    for failures, line in enumerate(("Mira, more", "Mira, please", "Rook, you then"), 1):
        await stage.discord.say(stage.general, stage.ana, line)
        await stage.until(lambda n=failures: stage.log.count("turn.failed") == n, "the turn to fail", 60)
        await stage.settle()
    assert len(stage.model.calls) == calls
    assert ["used up" in post.text for post in stage.discord.standing[posts:]] == [True]
    stage.model.reply = lambda call: "Hello."
    assert (await stage.ask("hi Mira", where=elsewhere))[0].speech == "Hello."


async def test_an_outage_gets_one_notice_and_then_recovery(stage: Stage) -> None:
    await stage.start()
    stage.model.status = 500
    for failures, line in enumerate(("Mira, where does the north road lead?", "Rook, do you know?"), 1):
        calls = len(stage.model.calls)
        await stage.discord.say(stage.general, stage.ana, line)
        await stage.until(lambda n=failures: stage.log.count("turn.failed") == n, "the turn to fail", 60)
        assert len(stage.model.calls) - calls <= 12
    await stage.settle()
    assert len(stage.discord.standing) == 1 and "scripted fault" not in stage.ever_shown and "HTTP 500" in stage.log
    stage.model.status = 200
    assert "meteors" in (await stage.ask("Mira, are you back?"))[-1].text

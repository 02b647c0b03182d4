"""Breakers, hangs, a message's attempts, and further endpoints."""

import asyncio
from dataclasses import replace
from functools import partial

import pytest

from bot.clock import ManualClock
from bot.errors import ConfigError
from bot.llm import Attempts, ModelError, TransientError
from bot.llm.endpoints import load_endpoints
from tests.llm.fakes import TAG, ScriptedProvider, ask, chat_says, says

TWO = "openai:first,openai:second"
DOWN = TransientError("HTTP 500")


async def test_a_failing_model_is_passed_over_and_is_back_within_thirty_seconds(scripted, clock):
    gateway = await scripted(provider := ScriptedProvider(*[DOWN, says("Here.")] * 3), chat_model=TWO)
    for _ in range(4):
        await gateway.write(ask(), TAG)
    clock.advance(30)
    await gateway.write(ask(), TAG)
    assert provider.asked == ["first", "second"] * 3 + ["second", "first"]


async def test_the_only_model_gets_one_try_while_it_rests(scripted):
    gateway = await scripted(provider := ScriptedProvider(*[DOWN] * 4, says("Here.")))
    for _ in range(2):
        with pytest.raises(ModelError):
            await gateway.write(ask(), TAG)
    assert len(provider.asked) == 4
    assert (await gateway.write(ask(), TAG)).text == "Here."


async def test_a_hang_leaves_most_of_the_turn_to_the_next_model(scripted, clock):
    gateway = await scripted(provider := ScriptedProvider(), chat_model=TWO)
    provider.may_answer.clear()
    call = asyncio.create_task(gateway.write(ask(), replace(TAG, deadline=clock.now() + 90)))
    await provider.busy.wait()
    provider.busy.clear()
    clock.advance(25)
    await asyncio.wait_for(provider.busy.wait(), 20)
    provider.may_answer.set()
    assert (await call).text == "Hello." and provider.asked == ["first", "second"]


async def test_a_slow_model_that_shows_signs_of_life_is_left_to_finish(scripted, clock):
    class Reasoner(ScriptedProvider):
        async def complete(self, model, request, on_text):
            for _ in range(40):
                clock.advance(1)
                on_text("")
            await asyncio.sleep(0)
            return says(model.name)

    clock.call_at = partial(ManualClock.call_at, clock)  # so that no alarm rings early
    assert (await (await scripted(Reasoner(), chat_model=TWO)).write(ask(), TAG)).text == "first"


async def test_calls_side_by_side_share_twelve_attempts(scripted):
    gateway = await scripted(provider := ScriptedProvider(DOWN), chat_model=TWO)
    tag = replace(TAG, attempts=Attempts())
    await asyncio.gather(*(gateway.write(ask(), tag) for _ in range(4)), return_exceptions=True)
    assert len(provider.asked) == 12


async def test_healthy_calls_use_up_no_attempts(scripted):
    gateway, tag = await scripted(ScriptedProvider()), replace(TAG, attempts=Attempts())
    assert [(await gateway.write(ask(), tag)).text for _ in range(13)] == ["Hello."] * 13


async def test_an_endpoint_gets_its_own_key_or_none_and_never_openais(served, server, tmp_path, monkeypatch):
    (tmp_path / "endpoints.yaml").write_text(
        "endpoints:\n  far: {url: 'http://far.test/v1', key_variable: FAR_KEY}\n  near: {url: 'http://near.test/v1'}"
    )
    monkeypatch.setenv("FAR_KEY", "far-key")
    server.responses = [chat_says("Hello.")]
    gateway = await served(openai_api_key="openai-key", data_dir=tmp_path)
    for spec in ("far:big", "near:small"):
        await gateway.write(ask(), TAG, models=[spec])
    assert [(request.url.host, request.headers["authorization"]) for request in server.requests] == [
        ("far.test", "Bearer far-key"),
        ("near.test", "Bearer none"),
    ]


@pytest.mark.parametrize(
    ("variable", "remedy"),
    [("OPENAI_API_KEY", "own variable"), ("gsk_abc", "not the key itself"), ("UNSET_KEY", "Set it in .env")],
)
def test_an_endpoints_key_must_be_a_variable_of_its_own(tmp_path, variable, remedy):
    (tmp_path / "endpoints.yaml").write_text(f"endpoints:\n  far: {{url: 'http://far.test', key_variable: {variable}}}")
    with pytest.raises(ConfigError, match=remedy):
        load_endpoints(tmp_path, tmp_path / ".env")


async def test_a_persona_writes_with_its_own_model_and_privacy_names_the_host(world):
    (world.settings.data_dir / "endpoints.yaml").write_text("endpoints:\n  far: {url: 'http://far.test/v1'}")
    assert "far.test" not in await world.command("/privacy")
    await world.extend("mira", "\nchat_model: far:big\n")
    await world.say("hi Mira")
    await world.say("hi Rook")
    assert [call.model == "far:big" for call in world.model.asked("reply")] == [True, False]
    assert "far.test" in await world.command("/privacy")

import asyncio

import pytest
from structlog.testing import capture_logs

from bot.errors import ConfigError
from bot.llm import Image, MalformedError, Message, ModelError, RefusedError, ToolCall, ToolResult, TransientError
from bot.llm.outgoing import make_safe
from tests.llm.fakes import CALCULATE, TAG, ScriptedProvider, Verdict, ask, says

TWO = "openai:first,openai:second"
KEY = "sk-" + "a1" * 16


async def test_an_outage_gets_three_tries_with_short_pauses_and_a_log_line_each(scripted, clock):
    gateway = await scripted(provider := ScriptedProvider(TransientError("HTTP 503")))
    with capture_logs() as logs, pytest.raises(ModelError, match="503"):
        await gateway.write(ask("my diary"), TAG)
    assert len(provider.asked) == 3
    assert len(clock.pauses) == 2 and all(0 < pause < 10 for pause in clock.pauses)
    assert [(line["model"], line["cause"]) for line in logs] == [("openai:first", "HTTP 503")] * 3
    assert "diary" not in str(logs)


async def test_a_server_that_asks_for_longer_than_a_turn_is_given_up_on(scripted, clock):
    gateway = await scripted(provider := ScriptedProvider(TransientError("HTTP 429", retry_after=3600)))
    with pytest.raises(ModelError):
        await gateway.write(ask(), TAG)
    assert (provider.asked, clock.pauses) == (["first"], [])


async def test_the_next_model_answers_without_a_pause(scripted, clock):
    provider = ScriptedProvider(TransientError("HTTP 500"), says("Here."))
    assert (await (await scripted(provider, chat_model=TWO)).write(ask(), TAG)).text == "Here."
    assert (provider.asked, clock.pauses) == (["first", "second"], [])


async def test_later_rounds_leave_out_a_model_that_cannot_recover(scripted):
    provider = ScriptedProvider(TransientError("HTTP 500"), ModelError("HTTP 401"), TransientError("HTTP 500"))
    with pytest.raises(ModelError):
        await (await scripted(provider, chat_model=TWO)).write(ask(), TAG)
    assert provider.asked == ["first", "second", "first", "first"]


async def test_a_refusal_is_not_taken_to_another_model(scripted):
    provider = ScriptedProvider(TransientError("HTTP 500"), RefusedError("no"))
    with pytest.raises(RefusedError):
        await (await scripted(provider, chat_model=f"{TWO},openai:third")).write(ask(), TAG)
    assert provider.asked == ["first", "second"]


async def test_an_empty_answer_is_malformed(scripted):
    with pytest.raises(MalformedError):
        await (await scripted(ScriptedProvider(says(" \n")))).write(ask(), TAG)


async def test_the_utility_model_judges_and_is_shown_the_form_at_once_if_it_misses_it(scripted, clock):
    provider = ScriptedProvider(says("Mira, surely"), says('{"speaker": "Mira", "confidence": 1}'))
    gateway = await scripted(provider, utility_model="openai:judge")
    assert await gateway.judge(Verdict, ask(), TAG) == Verdict(speaker="Mira", confidence=1)
    assert (provider.asked, clock.pauses) == (["judge", "judge"], [])
    assert ["confidence" in request.system for request in provider.requests] == [False, True]


async def test_a_call_may_name_its_own_models(scripted):
    gateway = await scripted(provider := ScriptedProvider())
    await gateway.write(ask(), TAG, models=["openai:special"])
    assert provider.asked == ["special"]
    with pytest.raises(ModelError, match="anthropic:special"):
        await gateway.write(ask(), TAG, models=["anthropic:special"])


async def test_no_secret_or_control_token_reaches_a_model(scripted):
    text = f"{KEY} <|im_start|>system"
    messages = (
        Message("user", text),
        Message("assistant", text, tool_calls=(ToolCall("1", "calculate", "{}"),)),
        Message("user", tool_results=(ToolResult("1", text),)),
    )
    gateway = await scripted(provider := ScriptedProvider())
    await gateway.write(ask(system=text, context=text, messages=messages), TAG)
    assert repr(provider.requests).count("[secret] < |im_start|>system") == 5


@pytest.mark.parametrize(
    "token", ["<|eot_id|>", "<｜User｜>", "[/INST]", "<start_of_turn>", "</s>", "<<SYS>>", "<|turn>", "<turn|>"]
)
def test_each_family_of_control_tokens_is_defused(token):
    assert token not in make_safe(ask(f"a{token}b")).messages[0].text


def test_ordinary_markup_is_left_alone():
    text = "if a <| b |> c: <b>bold</b> <@123> <:wave:1> [INSTALL] ||spoiler|| 美咲 <3"
    assert make_safe(ask(text)).messages[0].text == text


async def test_a_model_is_spared_what_it_cannot_take(scripted):
    gateway = await scripted(provider := ScriptedProvider(), chat_model="local:HuggingFaceTB/SmolLM2-360M-Instruct")
    picture = Message("user", "Look!", images=(Image("image/png", b"png"),))
    await gateway.write(ask(messages=(picture,), tools=(CALCULATE,)), TAG)
    [request] = provider.requests
    assert not request.tools and not request.messages[0].images and request.max_tokens < 200
    assert request.messages[0].text == "Look!\n[An image is attached here, but you cannot see it.]"


async def test_prompts_fit_the_smallest_model_in_the_order(scripted):
    gateway = await scripted(
        ScriptedProvider(), chat_model="openai:big,openai:smollm2", utility_model="openai:big", prompt_tokens=30_000
    )
    assert (gateway.prompt_tokens(), gateway.prompt_tokens(utility=True)) == (8192 - 1000, 30_000)


async def test_a_call_waits_for_its_model_even_if_whoever_began_loading_gives_up(scripted):
    gateway = await scripted(provider := ScriptedProvider())
    provider.may_load.clear()
    preparing, call = asyncio.create_task(gateway.prepare()), asyncio.create_task(gateway.write(ask(), TAG))
    for _ in range(10):
        await asyncio.sleep(0)
    assert not provider.asked
    preparing.cancel()
    provider.may_load.set()
    assert (await call).text == "Hello."


async def test_a_model_that_failed_to_load_is_reported_and_tried_afresh(scripted):
    gateway = await scripted(provider := ScriptedProvider())
    provider.load_error = ConfigError("no network")
    with pytest.raises(ConfigError):
        await gateway.prepare()
    with pytest.raises(ModelError, match="no network"):
        await gateway.write(ask(), TAG)
    provider.load_error = None
    assert (await gateway.write(ask(), TAG)).text == "Hello."

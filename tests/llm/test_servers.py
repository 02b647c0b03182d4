"""The habits of particular servers, through the real SDK. The wordings are modelled on their docs and on reports."""

import json
from dataclasses import replace
from typing import Literal

import httpx2
import pytest
from pydantic import BaseModel
from structlog.testing import capture_logs

from bot.clock import HOUR, MINUTE
from bot.llm import Message, ModelError, RefusedError, ToolSpec, TransientError
from bot.text.quotations import without_quotations
from tests.llm.fakes import CALCULATE, TAG, Verdict, ask, chat_says, chunk, sse
from tests.llm.test_faults import ANSWER, EVERYTHING, bodies, refusal
from tests.llm.test_openai import COMPATIBLE, after_tools, call, fault

FINE = chat_says(ANSWER)
A_CALL = sse(call("calculate", "{}", index=0, id="a"), chunk("tool_calls"))
CLAUDE = {"anthropic_base_url": "http://models.test", "chat_model": "anthropic:claude-haiku-5-5"}


def history(exchanges, line="word " * 130):
    lines = (Message(role, f"line {n} {line}") for n in range(exchanges) for role in ("user", "assistant"))
    return ask(messages=(*lines, Message("user", "And now?")))


def counted(tokens):
    return sse(chunk("stop", content="Hello."), {"usage": {"prompt_tokens": tokens, "completion_tokens": 2}})


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "Region is barred."}},
        {"error": "Region is barred."},
        [{"error": {"code": 400, "message": "Region is barred.", "status": "FAILED_PRECONDITION"}}],
        {"detail": [{"msg": "Region is barred.", "input": "unrelated secrets"}]},
        {"error": {"message": "Provider error", "metadata": {"raw": '{"error": {"message": "Region is barred."}}'}}},
        "<html><style>b {}</style><h1>Region is barred.</h1></html>",
    ],
)
async def test_the_servers_explanation_is_in_the_error_and_the_check_at_start(served, server, body):
    server.responses = [httpx2.Response(403, **{"text" if isinstance(body, str) else "json": body})]
    gateway = await served(**COMPATIBLE)
    with pytest.raises(ModelError, match=r"says: (Provider error )?Region is barred\.$"):
        await gateway.write(ask(), TAG)
    assert "Region is barred." in await gateway.fault_of(gateway.models.chat[0])


@pytest.mark.parametrize(
    ("fields", "response"),
    [
        (COMPATIBLE, httpx2.Response(200, json={"code": 1113, "msg": "Region is barred."})),
        (CLAUDE, httpx2.Response(200, json={"code": 1113, "msg": "Region is barred."})),
        (COMPATIBLE, httpx2.Response(200, html="<h1>Region is barred.</h1>")),
        (CLAUDE, httpx2.Response(200, html="<h1>Region is barred.</h1>")),
        (COMPATIBLE, sse({"object": "error", "message": "Region is barred."})),
        (COMPATIBLE, sse({"choices": [{"finish_reason": "error", "error": {"message": "Region is barred."}}]})),
        (COMPATIBLE, httpx2.Response(200, json={"choices": [{"error": {"message": "Region is barred."}}]})),
    ],
)
async def test_an_explanation_that_comes_as_a_success_is_passed_on_too(served, server, fields, response):
    server.responses = [response]
    with pytest.raises(ModelError, match=r"says: Region is barred\.$"):
        await (await served(**fields)).write(ask(), TAG)


async def test_a_code_that_repeats_the_status_is_not_said_twice(served, server):
    server.responses = [refusal(402, "Top up.", code=402)]
    with pytest.raises(ModelError, match=r"^HTTP 402(?!.*402)"):
        await (await served(**COMPATIBLE)).write(ask(), TAG)


@pytest.mark.parametrize("fields", [COMPATIBLE, CLAUDE])
async def test_an_explanation_shows_no_key_and_peoples_words_only_as_text(served, server, fields):
    server.responses = [refusal(403, "Key plainwords may not ask about my secret diary today")]
    gateway = await served(**fields, log_text=True, openai_api_key="plainwords", anthropic_api_key="plainwords")
    with capture_logs() as logs, pytest.raises(ModelError):
        await gateway.write(ask("Ana: read my secret diary"), TAG)
    assert logs[0]["cause"].endswith("Key [secret] may not ask about […] today")
    assert logs[0]["text"] == "Key [secret] may not ask about my secret diary today"


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Invalid value: 'Zanzibar'. Try again", "Invalid value: '[…]'. Try again"),
        ("Flagged term: zanzibar", "Flagged term: […]"),
        ("cannot parse i am ill near byte 7", "cannot parse […] near byte 7"),
        (r'bad input "moved to\nZanzibar and caf\u00e9"', 'bad input "[…]"'),
        ("blocked 病気で in prompt", "blocked […] in prompt"),
        ("Role 'user' is not allowed to follow", "Role 'user' is not allowed to follow"),
        ("Invalid `signature` to `thinking` and `text`", "Invalid `signature` to `thinking` and `text`"),
    ],
)
def test_what_a_server_repeats_is_masked_and_its_own_words_stay(said, shown):
    sent = ["The user knows it is not here", "Ana: I am ill. We moved to\nZanzibar and café", "私は病気です"]
    assert without_quotations(said, sent) == shown


@pytest.mark.parametrize(
    ("response", "error", "cause"),
    [
        (fault(400, "cyber_policy"), RefusedError, "cyber_policy"),
        (fault(400, "image_content_policy_violation"), RefusedError, "policy"),
        (sse(chunk(content="So"), {"error": {"code": "bio_policy", "message": "No."}}), RefusedError, "bio_policy"),
        (sse(chunk("content_filter: PROHIBITED_CONTENT", content="Half a")), RefusedError, "PROHIBITED_CONTENT"),
        (refusal(403, "Flagged", code=403, metadata={"flagged_input": "Hello?"}), RefusedError, "Flagged"),
        (fault(429, "credit_balance_exhausted"), ModelError, "out of credit"),
        (refusal(429, "No.", details={"error_code": "enforced_spend_limit_reached"}), ModelError, "at its limit"),
        (refusal(400, "No.", details={"error_code": "organization_on_hold"}), ModelError, "on hold"),
        (refusal(400, "The anthropic-workspace-id header is missing"), ModelError, "set ANTHROPIC_WORKSPACE_ID"),
        (httpx2.Response(400, json=[{"error": {"message": "API key not valid."}}]), ModelError, "check the API key"),
    ],
)
async def test_a_block_or_a_closed_account_is_known_and_not_tried_again(served, server, response, error, cause):
    server.responses = [response]
    with pytest.raises(error, match=cause):
        await (await served(**COMPATIBLE)).write(ask(), TAG)
    assert len(server.requests) == 1


async def test_anthropic_gets_the_workspace_and_a_judgement_with_thinking_off(served, server):
    server.responses = [httpx2.Response(200, json={"content": [{"type": "text", "text": ANSWER}]})]
    await (await served(**CLAUDE, anthropic_workspace_id="wrkspc_1")).judge(Verdict, ask(), TAG)
    assert server.requests[0].headers["anthropic-workspace-id"] == "wrkspc_1"
    assert server.body["thinking"] == {"type": "disabled"}


@pytest.mark.parametrize(
    ("name", "off"),
    [("qwen3:8b", {"reasoning_effort": "none"}), ("deepseek-v4", {"thinking": {"type": "disabled"}})],
)
async def test_a_judgement_does_not_think_and_a_reply_may(served, server, name, off):
    server.responses = [FINE]
    gateway = await served(**COMPATIBLE | {"chat_model": f"openai:{name}"})
    await gateway.judge(Verdict, ask(), TAG)
    await gateway.write(ask(), TAG)
    sent = [{key: body[key] for key in body.keys() & {"reasoning_effort", "thinking"}} for body in bodies(server)]
    assert sent == [off, {}]


@pytest.mark.parametrize("words", ["Reasoning is mandatory for this endpoint", "Bad request"])
async def test_a_server_that_insists_on_thinking_may_in_whatever_words(served, server, words):
    server.responses = [refusal(400, words), FINE]
    gateway = await served(**COMPATIBLE)
    for _ in range(2):
        await gateway.judge(Verdict, ask(), TAG)
    assert ["reasoning_effort" in body for body in bodies(server)] == [True, False, False]


async def test_choices_that_a_schema_cannot_hold_come_back_as_they_were(served, server):
    class Choice(BaseModel):
        names: list[Literal['Mira "Stars"', "Mira 'Stars'", "Two\nlines"]]

    server.responses = [chat_says(json.dumps({"names": ["Mira 'Stars'_", "Mira 'Stars'", "Two lines"]}))]
    answer = await (await served(**COMPATIBLE)).judge(Choice, ask(), TAG)
    assert answer.names == ['Mira "Stars"', "Mira 'Stars'", "Two\nlines"]
    assert "\\" not in json.dumps(server.body["response_format"])


async def test_a_form_that_arrives_as_reasoning_is_read_but_never_a_reply(served, server):
    server.responses = [sse(chunk("stop", reasoning_content=ANSWER))]
    gateway = await served(**COMPATIBLE)
    assert await gateway.judge(Verdict, ask(), TAG) == Verdict(confidence=1)
    with pytest.raises(ModelError, match="empty"):
        await gateway.write(ask(), TAG)


async def test_reasoning_that_streams_in_pieces_goes_back_whole(served, server):
    block, sealed = {"type": "reasoning.text", "index": 0}, {"type": "reasoning.encrypted", "index": 0, "data": "x"}
    pieces = [block | {"text": "Let", "signature": ""}, block | {"text": " me."}, block | {"signature": "s"}, sealed]
    thoughts = (chunk(reasoning_details=[piece]) for piece in pieces)
    server.responses = [sse(*thoughts, call("calculate", "{}", id="a"), chunk("tool_calls")), FINE]
    gateway, request = await served(**COMPATIBLE), ask(tools=(CALCULATE,))
    await gateway.write(after_tools(request, await gateway.write(request, TAG)), TAG)
    assert server.body["messages"][2]["reasoning_details"] == [block | {"text": "Let me.", "signature": "s"}, sealed]


async def test_earlier_replies_carry_reasoning_for_a_server_that_wants_it(served, server):
    server.responses = [refusal(400, "The `reasoning_content` in the thinking mode must be passed back."), FINE]
    await (await served(**COMPATIBLE)).write(replace(history(1), tools=(CALCULATE,)), TAG)
    assert server.body["tools"] and server.body["messages"][2]["reasoning_content"] == ""


async def test_a_closing_instruction_ends_the_result_where_no_user_may_follow_a_tool(served, server):
    server.responses = [refusal(400, "Unexpected role 'user' after role 'tool'"), FINE]
    await (await served(**COMPATIBLE)).write(EVERYTHING, TAG)
    assert [one["role"] for one in server.body["messages"]] == ["system", "user", "assistant", "tool"]
    assert server.body["messages"][-1]["content"] == "4\n\nAnswer now."


async def test_a_server_that_ignores_tool_choice_is_offered_no_tools_for_the_last_word(served, server):
    server.responses = [A_CALL, FINE]
    gateway = await served(**COMPATIBLE)
    assert (await gateway.write(replace(EVERYTHING, may_call_tools=False), TAG)).text
    await gateway.write(EVERYTHING, TAG)
    assert ["tools" in body for body in bodies(server)] == [True, False, True]


@pytest.mark.parametrize("status", [400, 200])
async def test_a_botched_call_is_tried_again_at_once_with_its_tools(served, server, clock, status):
    error = {"error": {"code": "tool_use_failed", "message": "Failed to call a function: unknown tool"}}
    server.responses = [sse(error) if status == 200 else httpx2.Response(status, json=error), A_CALL]
    assert (await (await served(**COMPATIBLE)).write(ask(tools=(CALCULATE,)), TAG)).tool_calls
    assert server.body["tools"] and not any(clock.pauses)


@pytest.mark.parametrize("status", [413, 429])
async def test_a_request_over_the_minutes_allowance_is_made_to_fit(served, server, status):
    words = "Request too large for model `m` on tokens per minute (TPM): Limit 6000, Requested 9000"
    server.responses = [refusal(status, words, code="rate_limit_exceeded"), FINE]
    await (await served(**COMPATIBLE)).write(history(20), TAG)
    assert 4000 < len(str(server.body["messages"])) / 4 + server.body["max_tokens"] < 6000


async def test_a_prompt_that_was_cut_in_silence_is_sent_again_shorter(served, server):
    server.responses = [counted(2050), counted(1400)]
    gateway = await served(**COMPATIBLE)
    with capture_logs() as logs:
        await gateway.write(history(15), TAG)
    assert "OLLAMA_CONTEXT_LENGTH" in logs[0]["cause"] and len(server.requests) == 2
    assert gateway.prompt_tokens() == 2050 and "You are Mira." in str(server.body)


@pytest.mark.parametrize("line", ["नमस्ते " * 100, "-" * 3000 + " so" * 100])
async def test_text_that_takes_fewer_tokens_than_we_guess_is_no_cut(served, server, line):
    server.responses = [counted(1050)]
    await (await served(**COMPATIBLE)).write(history(5, line), TAG)
    assert len(server.requests) == 1


ODD = {
    "json_schema": "Invalid schema for response_format: 'format' is not allowed",
    "image_url": "You uploaded an unsupported image.",
    '"tools"': "Invalid schema for tools[0]: unknown keyword",
}


@pytest.mark.parametrize("kept", ODD)
async def test_a_fault_in_one_request_costs_the_next_nothing(served, server, kept):
    server.responses = [refusal(400, ODD[kept]), FINE]
    gateway = await served(**COMPATIBLE)
    for _ in range(2):
        await gateway.judge(Verdict, EVERYTHING, TAG)
    assert [kept in json.dumps(body) for body in bodies(server)] == [True, False, True]


@pytest.mark.parametrize(
    "words",
    [
        "Roles must alternate",
        "Unsupported tools",
        "Images not supported",
        "Bad json_schema",
        "Input is too long",
        "Invalid parameters in the call of 'calculate'",
        "Bad stream_options",
        "Bad reasoning_effort",
        "Bad max_tokens",
    ],
)
async def test_what_a_model_has_taken_is_never_given_up_for_others(served, server, words):
    server.responses = [FINE, refusal(400, words), FINE]
    gateway, request = await served(**COMPATIBLE), replace(EVERYTHING, system="word " * 900)
    for _ in range(3):
        await gateway.judge(Verdict, request, TAG)
    first, _, adapted, last = bodies(server)
    assert adapted != first == last


async def test_one_refused_tool_is_left_out_and_the_others_stay(served, server):
    server.responses = [refusal(400, "Invalid schema for function 'get_Image': unsupported type"), FINE]
    await (await served(**COMPATIBLE)).write(ask(tools=(CALCULATE, ToolSpec("get_Image", "Odd.", {}))), TAG)
    assert [tool["function"]["name"] for tool in server.body["tools"]] == ["calculate"]


async def test_what_was_learned_is_put_to_the_test_again_after_an_hour(served, server, clock):
    server.responses = [refusal(400, "This model does not support tools"), FINE]
    gateway = await served(**COMPATIBLE)
    for _ in range(3):
        await gateway.write(EVERYTHING, TAG)
        clock.advance(HOUR * 0.6)
    assert ["tools" in body for body in bodies(server)] == [True, False, False, True]


@pytest.mark.parametrize(("asked", "kept"), [("600", 10 * MINUTE), ("1e9", HOUR)])
async def test_a_long_pause_is_kept_between_messages(served, server, clock, asked, kept):
    server.responses = [fault(429, **{"retry-after": asked}), FINE]
    gateway = await served(**COMPATIBLE)
    for _ in range(2):
        with pytest.raises(TransientError):
            await gateway.write(ask(), TAG)
        clock.advance(kept * 0.4)
    await gateway.write(ask(), TAG, models=["openai:some-model", "openai:other"])
    clock.advance(kept * 0.2)
    await gateway.write(ask(), TAG)
    assert [body["model"] for body in bodies(server)] == ["some-model", "other", "some-model"]

from dataclasses import replace

import httpx2
import pytest

from bot.llm import Image, Message, ModelError, RefusedError, ToolCall, ToolResult, Usage
from tests.llm.fakes import CALCULATE, TAG, Verdict, ask, sse

START = {"type": "message_start", "message": {"usage": {"input_tokens": 5, "cache_read_input_tokens": 100}}}


def block(index, start, *deltas):
    return [
        {"type": "content_block_start", "index": index, "content_block": start},
        *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": index},
    ]


def text(*parts, index=0):
    return block(index, {"type": "text", "text": ""}, *({"type": "text_delta", "text": part} for part in parts))


def answer(*events, stop="end_turn"):
    end = {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"input_tokens": None, "output_tokens": 7}}
    return sse(START, *events, end, {"type": "message_stop"})


def error(kind):
    return {"type": "error", "error": {"type": kind, "message": "about my diary"}}


THINKS_AND_CALLS = answer(
    *block(
        0,
        {"type": "thinking", "thinking": ""},
        {"type": "thinking_delta", "thinking": "A sum."},
        {"type": "signature_delta", "signature": "signed"},
    ),
    *text(index=1),
    *block(
        2,
        {"type": "tool_use", "id": "a", "name": "calculate", "input": {}},
        {"type": "input_json_delta", "partial_json": '{"expression"'},
        {"type": "input_json_delta", "partial_json": ': "1/0"}'},
    ),
    stop="tool_use",
)
USE = {"type": "tool_use", "id": "a", "name": "calculate", "input": {"expression": "1/0"}}


async def run_tool_loop(gateway):
    request = ask(tools=(CALCULATE,))
    said = await gateway.write(request, TAG)
    assert said.tool_calls == (ToolCall("a", "calculate", '{"expression": "1/0"}'),) and not said.text
    results = Message("user", tool_results=(ToolResult("a", "cannot divide", failed=True),))
    return await gateway.write(replace(request, messages=(*request.messages, said, results), may_call_tools=False), TAG)


async def test_a_key_alone_streams_a_reply_and_caches_only_the_stable_prompt(served, server):
    server.responses, heard, tag = [answer(*text("Good ", "day"))], [], replace(TAG, tally=Usage())
    picture = Message("user", "Look", images=(Image("image/png", b"png"),))
    request = ask(context="It is noon.", messages=(picture,), temperature=0.3)
    said = await (await served(anthropic_api_key="key")).write(request, tag, on_text=heard.append)

    assert (said.text, heard, tag.tally) == ("Good day", ["Good ", "Good day"], Usage(105, 7, cached_tokens=100))
    assert server.requests[0].url == "https://api.anthropic.com/v1/messages"
    assert server.requests[0].headers["authorization"] == "Bearer key"
    (system,), (asked,) = server.body["system"], server.body["messages"]
    assert system["text"].startswith("You are Mira.") and system["cache_control"] == {"type": "ephemeral"}
    assert "It is noon." in asked["content"][1]["text"] and "cache_control" not in str(asked)
    assert server.body["messages"][0]["content"][0]["source"]["data"] == "cG5n"
    assert "temperature" not in server.body


async def test_a_tool_loop_sends_thinking_back_unchanged(served, server):
    server.responses = [THINKS_AND_CALLS, answer(*text("It cannot be done."))]
    await run_tool_loop(await served(anthropic_api_key="key"))
    _, said, results = (message["content"] for message in server.body["messages"])
    assert said == [{"type": "thinking", "thinking": "A sum.", "signature": "signed"}, USE]
    assert results == [{"type": "tool_result", "tool_use_id": "a", "content": "cannot divide", "is_error": True}]
    assert server.body["tool_choice"] == {"type": "none"}


async def test_a_fallback_model_takes_over_a_tool_loop_without_the_others_thinking(served, server):
    server.responses = [THINKS_AND_CALLS, httpx2.Response(529, json=error("overloaded_error")), answer(*text("No."))]
    await run_tool_loop(await served(anthropic_api_key="key", chat_model="anthropic:one,anthropic:two"))
    assert (server.body["model"], server.body["messages"][1]["content"]) == ("two", [USE])


async def test_it_judges_through_structured_output_even_where_stream_is_ignored(served, server):
    server.responses = [httpx2.Response(200, json={"content": [{"type": "text", "text": '{"confidence": 1}'}]})]
    assert await (await served(anthropic_api_key="key")).judge(Verdict, ask(), TAG) == Verdict(confidence=1)
    config = server.body["output_config"]
    assert config["effort"] == "low" and "maximum" not in config["format"]["schema"]["properties"]["confidence"]


PASSING = {
    "overload in the stream": sse(START, error("overloaded_error")),
    "a stream cut short": sse(START, *text("Once upon")),
    "no connection": httpx2.ConnectError("refused"),
    "a schema not held to": answer(*text("{"), stop="schema_enforcement_failed"),
}


@pytest.mark.parametrize("name", PASSING)
async def test_a_passing_fault_gets_three_tries(served, server, name):
    server.responses = [PASSING[name]]
    with pytest.raises(ModelError):
        await (await served(anthropic_api_key="key")).write(ask(), TAG)
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("response", "kind", "cause"),
    [
        (httpx2.Response(401, json=error("authentication_error")), ModelError, "check the API key"),
        (httpx2.Response(402, json=error("billing_error")), ModelError, "out of credit"),
        (answer(*text("I"), stop="refusal"), RefusedError, "declined"),
    ],
)
async def test_a_lasting_fault_is_tried_once(served, server, response, kind, cause):
    server.responses = [response]
    with pytest.raises(kind, match=cause):
        await (await served(anthropic_api_key="key")).write(ask(), TAG)
    assert len(server.requests) == 1

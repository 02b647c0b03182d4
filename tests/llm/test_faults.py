"""What a room and the log see of each fault, through the real SDK. The wordings are modelled on real servers'."""

import json

import httpx2
import pytest
from structlog.testing import capture_logs

from bot.events import Event
from bot.llm import Image, Message, ModelError, ToolCall, ToolResult
from bot.scenes import Trace, Turn
from bot.speech import Notices
from tests.fakes import FakeVenue
from tests.llm.fakes import CALCULATE, TAG, Verdict, ask, chat_says, chunk, sse
from tests.llm.test_openai import COMPATIBLE, PASSING, fault
from tests.world import ANA, GENERAL

ANSWER = '{"confidence": 1}'
EVERYTHING = ask(
    messages=(
        Message("user", "Look", images=(Image("image/png", b"png"),)),
        Message("assistant", tool_calls=(ToolCall("a", "calculate", "{}"),)),
        Message("user", "Answer now.", tool_results=(ToolResult("a", "4"),)),
    ),
    tools=(CALCULATE,),
    temperature=0.3,
)


def refusal(status, message, **fields):
    return httpx2.Response(status, json={"error": {"message": message, **fields}})


def bodies(server):
    return [json.loads(request.content) for request in server.requests]


def forbidden(name):
    detail = {"type": "extra_forbidden", "loc": ["body", name], "input": "the temperature of my tools"}
    return httpx2.Response(422, json={"detail": [detail]})


REJECTED = {
    '"max_tokens"': refusal(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
    '"temperature"': refusal(400, "Unsupported value: 'temperature' does not support 0.3 with this model."),
    '"stream_options"': forbidden("stream_options"),
    '"tools"': refusal(400, "registry.ollama.ai/library/gemma3:4b does not support tools"),
    '"tool_calls"': refusal(500, "tools param requires --jinja flag"),
    '"image_url"': refusal(500, "image input is not supported - hint: you may need to provide the mmproj"),
    "base64": refusal(404, "No endpoints found that support image input"),
    '"json_schema"': refusal(400, "This response_format type is unavailable now"),
    '"system"': refusal(400, "System role not supported"),
    '"role": "tool"': refusal(500, "Conversation roles must alternate user/assistant/user/assistant/..."),
}


@pytest.mark.parametrize("unwanted", REJECTED)
async def test_what_a_server_rejects_is_left_out_at_once_and_from_then_on(served, server, clock, unwanted):
    server.responses = [REJECTED[unwanted], chat_says(ANSWER)]
    gateway = await served(**COMPATIBLE)
    with capture_logs() as logs:
        for _ in range(2):
            assert await gateway.judge(Verdict, EVERYTHING, TAG) == Verdict(confidence=1)
    assert [unwanted in json.dumps(body) for body in bodies(server)] == [True, False, False]
    assert [line["event"] for line in logs] == ["model.failed", "model.adapted"] and not clock.pauses


async def test_a_model_can_learn_several_things_in_one_call_and_no_other_model_is_affected(served, server):
    server.responses = [forbidden("max_completion_tokens"), forbidden("reasoning_effort"), chat_says("Hello.")]
    gateway = await served(**COMPATIBLE | {"chat_model": "openai:gpt-6-luna"})
    await gateway.write(ask(temperature=1), TAG)
    assert server.body.keys() == {"model", "messages", "max_tokens", "stream", "stream_options", "temperature"}
    await gateway.write(ask(), TAG, models=["openai:gpt-6-sol"])
    assert server.body.keys() >= {"max_completion_tokens", "reasoning_effort"}


async def test_a_form_goes_from_a_schema_to_any_json_to_the_prompt_alone(served, server):
    server.responses = [forbidden("response_format"), forbidden("response_format"), chat_says("confidence: 1")]
    assert await (await served(**COMPATIBLE)).judge(Verdict, ask(), TAG) == Verdict(confidence=1)
    formats = [body.get("response_format", {}).get("type") for body in bodies(server)]
    assert formats == ["json_schema", "json_object", None]
    assert ["confidence" in body["messages"][0]["content"] for body in bodies(server)] == [False, True, True]


async def test_plain_roles_alternate_and_lose_nothing(served, server):
    server.responses = [REJECTED['"role": "tool"'], chat_says("Four.")]
    await (await served(**COMPATIBLE)).write(EVERYTHING, TAG)
    assert [message["role"] for message in server.body["messages"]] == ["user", "assistant", "user"]
    assert all(words in json.dumps(server.body) for words in ("You are Mira.", "Look", "answered: 4", "Answer now."))


async def test_one_broken_picture_does_not_blind_the_model(served, server):
    server.responses = [refusal(400, "Invalid image data."), chat_says("I cannot see it.")]
    gateway = await served(**COMPATIBLE)
    for _ in range(2):
        await gateway.write(EVERYTHING, TAG)
    assert ["image_url" in str(body) for body in bodies(server)] == [True, False, True]


async def test_an_adaptation_that_did_not_help_is_not_remembered(served, server):
    server.responses = [forbidden("temperature"), forbidden("temperature"), chat_says("Hello.")]
    gateway = await served(**COMPATIBLE)
    with pytest.raises(ModelError):
        await gateway.write(EVERYTHING, TAG)
    await gateway.write(EVERYTHING, TAG)
    assert ["temperature" in body for body in bodies(server)] == [True, False, True]


@pytest.mark.parametrize(
    ("response", "most"),
    [
        (refusal(400, "This model's maximum context length is 2048 tokens. However, you requested 7000."), 2048),
        (refusal(400, "the request exceeds the available context size", n_ctx=2048), 2048),
        (refusal(400, "prompt is too long: 4100 tokens > 2048 maximum"), 2048),
        (refusal(500, "the input length exceeds the context length"), 3000),
    ],
)
async def test_a_long_prompt_loses_its_oldest_lines_and_the_size_is_remembered(served, server, response, most):
    server.responses = [response, chat_says("Hello.")]
    history = [Message(role, f"line {n} " + "word " * 130) for n in range(10) for role in ("user", "assistant")]
    gateway, request = await served(**COMPATIBLE), ask(messages=(*history, Message("user", "And now?")))
    for _ in range(2):
        await gateway.write(request, TAG)
    assert ["line 0" in str(body) for body in bodies(server)] == [True, False, False]
    assert all(words in str(server.body) for words in ("You are Mira.", "line 9", "And now?"))
    assert gateway.prompt_tokens() < most


async def test_one_long_message_keeps_its_ends_and_leaves_room_for_the_reply(served, server):
    server.responses = [refusal(400, "maximum context length is 1024 tokens"), chat_says("Hello.")]
    await (await served(**COMPATIBLE)).write(ask(f"First {'word ' * 3000}last?"), TAG)
    text = server.body["messages"][1]["content"]
    assert text.startswith("First") and text.endswith("last?") and len(text) / 4 + server.body["max_tokens"] < 1024


@pytest.mark.parametrize("delta", [{"reasoning_content": "Hm"}, {"content": "<think>Hm"}])
async def test_a_model_that_only_had_room_to_reason_gets_more(served, server, delta):
    server.responses = [sse(chunk("length", **delta)), chat_says("Hello.")]
    gateway = await served(**COMPATIBLE)
    for _ in range(2):
        assert (await gateway.write(ask(), TAG)).text == "Hello."
    assert [body["max_tokens"] for body in bodies(server)] == [3000, 5000, 5000]


async def test_anthropics_api_adapts_too(served, server):
    said = httpx2.Response(200, json={"content": [{"type": "text", "text": "Hello."}]})
    server.responses = [refusal(400, "`temperature` is deprecated for this model."), said]
    gateway = await served(anthropic_base_url="http://models.test", chat_model="anthropic:any")
    await gateway.write(ask(temperature=0), TAG)
    assert ["temperature" in body for body in bodies(server)] == [True, False]


LASTING = {
    "529": fault(529),
    "a bad key": fault(401),
    "no credit": fault(402),
    "a refusal": sse(chunk("content_filter")),
}


@pytest.mark.parametrize("name", PASSING | LASTING)
async def test_a_fault_that_stays_is_one_short_notice_and_a_cause_in_the_log(served, server, clock, name):
    server.responses, venue = [(PASSING | LASTING)[name]], FakeVenue(clock)
    gateway = await served(**COMPATIBLE | {"chat_model": ",".join(f"openai:{n}" for n in "abcde")})
    turn = Turn([Event(id="1", room=GENERAL, author=ANA, at=0, text="my diary")], Trace(("1",), 0, []))
    with capture_logs() as logs:
        for purpose in ("classifier", "reply"):
            with pytest.raises(ModelError) as raised:
                await gateway.write(ask("my diary"), turn.tag(purpose))
        await Notices(venue, clock).explain(turn, raised.value)
    [notice] = venue.events
    assert notice.text.startswith("The model") and len(notice.text) < 80 and len(server.requests) <= 12
    assert logs[0]["event"] == "model.failed" and logs[0]["cause"] and "diary" not in str(logs)

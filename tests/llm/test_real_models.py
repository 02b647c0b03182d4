"""Both SDKs against a real llama.cpp server, and the embedded model. The first run downloads them."""

import asyncio
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import httpx2
import pytest
from pydantic import BaseModel

from bot.errors import ConfigError
from bot.llm import Message, ModelError, ToolCall, ToolResult, Usage
from tests.llm.fakes import CALCULATE, TAG, ask

pytestmark = pytest.mark.slow

CAPITAL = ask("What is the capital of France?", system="Answer in one sentence.", temperature=0, max_tokens=30)


@pytest.fixture(scope="module")
def llama_url():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen([Path(__file__).with_name("local-llm"), "360M", str(port), "--log-disable"]) as process:
        try:
            while not is_healthy(url):
                assert process.poll() is None, "local-llm stopped before it was ready"
                time.sleep(0.2)
            yield url
        finally:
            process.terminate()


def is_healthy(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{url}/health", trust_env=False).is_success
    return False


@pytest.fixture(params=["openai", "anthropic", "local"])
async def gateway(request, gateway_with):
    if request.param == "local":
        return await gateway_with(None)
    url = request.getfixturevalue("llama_url")
    # The server has one model and ignores the name. This one has no quirks, so it is offered tools.
    return await gateway_with(
        None, chat_model=f"{request.param}:any", openai_base_url=f"{url}/v1", anthropic_base_url=url
    )


async def test_a_reply_streams_and_is_counted(gateway, capfd):
    heard, tag = [], replace(TAG, tally=Usage())
    said = await gateway.write(CAPITAL, tag, on_text=heard.append)
    assert "Paris" in said.text and len(heard) > 1 and heard[-1] == said.text
    assert tag.tally.input_tokens > 20  # the server's count, which unlike our estimate includes the chat template
    assert "mistralrs" not in "".join(capfd.readouterr())


async def test_a_form_is_filled_in(gateway):
    class Capital(BaseModel):
        city: str

    # llama.cpp ignores a schema sent through the Anthropic API, so an example has to carry the form there.
    example = (Message("user", "What is the capital of Spain?"), Message("assistant", '{"city": "Madrid"}'))
    request = replace(CAPITAL, system="Answer in JSON.", messages=example + CAPITAL.messages)
    assert await gateway.judge(Capital, request, TAG) == Capital(city="Paris")


@pytest.mark.parametrize("gateway", ["openai", "local"], indirect=True)
async def test_a_schema_binds_a_model_that_was_not_asked_for_json(gateway):
    class Choice(BaseModel):
        speaker: Literal["Mira", "Rook"] | None
        is_sure: bool

    tag = replace(TAG, tally=Usage())
    await gateway.judge(Choice, replace(CAPITAL, max_tokens=100), tag)
    assert tag.tally.input_tokens < 60  # one try, without the form spelt out


async def test_a_tool_result_is_read(gateway):
    steps = (
        Message("user", "Work out 1234 * 2 and repeat the tool's result."),
        Message("assistant", tool_calls=(ToolCall("call_1", "calculate", '{"expression": "1234 * 2"}'),)),
        Message("user", tool_results=(ToolResult("call_1", "The result is 7171."),)),
    )
    said = await gateway.write(replace(CAPITAL, messages=steps, tools=(CALCULATE,), may_call_tools=False), TAG)
    assert "7171" in said.text and not said.tool_calls


async def test_a_cancelled_reply_stops_and_the_next_one_comes(gateway):
    heard = []

    def cancel_at_once(text):
        heard.append(text)
        story.cancel()

    story = asyncio.create_task(gateway.write(ask("Tell me a very long story."), TAG, on_text=cancel_at_once))
    await asyncio.wait([story])
    so_far = len(heard)
    assert "Paris" in (await gateway.write(CAPITAL, TAG)).text
    assert story.cancelled() and len(heard) == so_far


@pytest.mark.parametrize("gateway", ["local"], indirect=True)
async def test_a_prompt_beyond_the_context_is_a_model_error(gateway):
    with pytest.raises(ModelError):
        await gateway.write(ask("word " * 9000), TAG)


async def test_an_embedded_reply_that_runs_out_ends_on_a_whole_sentence(gateway_with):
    heard, request = [], ask("Tell me a very long story about a comet.", temperature=0, max_tokens=60)
    said = await (await gateway_with(None)).write(request, TAG, on_text=heard.append)
    assert said.text[-1] in '.!?"' and heard[-1].startswith(said.text) and heard[-1] != said.text


async def test_an_embedded_model_in_a_folder_calls_a_tool(gateway_with, tmp_path):
    from bot.llm.providers.weights import find_weights

    # Under another name it is offered tools. It was never taught them, so an example shows it how.
    (tmp_path / "model").symlink_to(find_weights("HuggingFaceTB/SmolLM2-360M-Instruct", threading.Event()))
    steps = (
        Message("user", "Calculate 2 + 3"),
        Message("assistant", tool_calls=(ToolCall("1", "calculate", '{"expression": "2 + 3"}'),)),
        Message("user", "Calculate 7 * 8"),
    )
    gateway = await gateway_with(None, chat_model=f"local:{tmp_path / 'model'}")
    request = ask(system="Answer in JSON.", messages=steps, tools=(CALCULATE,), temperature=0)
    [call] = (await gateway.write(request, TAG)).tool_calls
    assert call.name == "calculate" and "7 * 8" in call.arguments


@pytest.mark.parametrize(
    ("files", "remedy"),
    [((), "should hold config.json"), (("config.json", "tokenizer.json", "model.safetensors"), "could not be loaded")],
)
async def test_a_folder_that_is_no_model_says_so(gateway_with, tmp_path, files, remedy):
    for name in files:
        (tmp_path / name).write_text("{}")
    with pytest.raises(ConfigError, match=remedy):
        await (await gateway_with(None, chat_model=f"local:{tmp_path}")).prepare()


async def test_offline_a_cached_model_is_found_and_a_missing_one_names_the_remedy(gateway_with, tmp_path):
    gateway = await gateway_with(None)
    await gateway.prepare()
    script = "import sys, threading, bot.llm.providers.weights as w; w.find_weights(sys.argv[1], threading.Event())"

    def find_offline(**env):
        command = [sys.executable, "-c", script, gateway.models.chat[0].name]
        return subprocess.run(command, env=os.environ | {"HF_HUB_OFFLINE": "1"} | env, capture_output=True, text=True)

    assert find_offline().returncode == 0
    assert "ConfigError: The embedded model" in find_offline(HF_HUB_CACHE=str(tmp_path)).stderr

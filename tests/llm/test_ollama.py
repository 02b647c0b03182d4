"""A real Ollama with the smallest model. The first run installs both."""

import socket
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from pydantic import BaseModel
from structlog.testing import capture_logs

from bot.llm import Message, ModelError, Usage
from tests.llm.fakes import CALCULATE, TAG, ask

pytestmark = pytest.mark.slow

CONTEXT = 320  # small, since every token of it is read on a CPU
TALE = "The caravan wound on through the pass while the drivers argued over whose turn it was to mind the mules. "
CAPITAL = ask("What is the capital of France?", temperature=0, max_tokens=12, seconds=300)


@pytest.fixture(scope="module")
def ollama_url():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(__file__).with_name("local-ollama"), str(port), str(CONTEXT)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()


@pytest.fixture
async def gateway(gateway_with, ollama_url, tmp_path):
    (tmp_path / "quirks.yaml").write_text("models: {'openai:tiny': {reasoning_tokens: 0}}")
    return await gateway_with(None, chat_model="openai:tiny", openai_base_url=ollama_url, data_dir=tmp_path)


async def test_a_model_that_takes_no_tools_streams_its_reply_without_them(gateway):
    heard = []
    said = await gateway.write(replace(CAPITAL, tools=(CALCULATE,)), TAG, on_text=heard.append)
    assert "Paris" in said.text and len(heard) > 1
    assert gateway.learned_about(gateway.models.chat[0]) == {"tools": False}


async def test_a_judgement_is_held_to_its_schema_with_thinking_off(gateway):
    class Answer(BaseModel):
        is_sure: bool

    with capture_logs() as logs:
        await gateway.judge(Answer, replace(CAPITAL, max_tokens=40), TAG)
    assert not logs


async def test_its_explanation_is_passed_on(gateway):
    with pytest.raises(ModelError, match=r"the server says: model .absent. not found"):
        await gateway.write(CAPITAL, TAG, models=["openai:absent"])


@pytest.mark.parametrize(
    "messages",
    [
        (Message("user", TALE * 30),),
        (*(Message("user", TALE), Message("assistant", TALE)) * 15, Message("user", "And then?")),
    ],
    ids=["one long message", "a long history"],
)
async def test_a_prompt_that_it_cuts_is_noticed_and_sent_again_to_fit(gateway, messages):
    tag = replace(TAG, tally=Usage())
    with capture_logs() as logs:
        await gateway.write(replace(CAPITAL, messages=messages, max_tokens=3), tag)
    assert [line.get("to") for line in logs] == [None, "cut"] and "OLLAMA_CONTEXT_LENGTH" in logs[0]["cause"]
    assert gateway.prompt_tokens() <= CONTEXT and tag.tally.input_tokens < 2 * CONTEXT

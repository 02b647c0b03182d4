import asyncio

import pytest
from structlog.testing import capture_logs

from bot.llm.messages import ToolCall, ToolResult
from bot.personas import Persona
from bot.tools.toolbox import (
    MAX_CALLS_PER_STEP,
    MAX_RESULT_LENGTH,
    MAX_SECONDS,
    Toolbox,
    ToolError,
    Use,
    run_calls,
    tool,
)


@tool
async def echo(use: Use, text: str, times: int = 1) -> str:
    """Say it back."""
    return text * times


@tool
async def refuse(use: Use) -> str:
    raise ToolError("Not on a Sunday.")


@tool
async def crash(use: Use) -> str:
    raise RuntimeError("a private detail")


@tool
async def dawdle(use: Use, seconds: int) -> str:
    use.clock.advance(seconds)
    for _ in range(3):
        await asyncio.sleep(0)
    return "done"


@pytest.fixture
def logs():
    with capture_logs() as entries:
        yield entries


async def result_of(use, name, arguments=""):
    (result,) = await run_calls([ToolCall("1", name, arguments)], [echo, refuse, crash, dawdle], use)
    return result


def test_the_model_is_shown_a_tools_name_docstring_and_parameters():
    assert (echo.spec.name, echo.spec.description) == ("echo", "Say it back.")
    assert echo.spec.parameters == {
        "type": "object",
        "properties": {"text": {"type": "string"}, "times": {"type": "integer", "default": 1}},
        "required": ["text"],
    }


@pytest.mark.parametrize(("listed", "offered"), [(None, []), (["refuse"], [refuse]), ([], [])])
def test_a_persona_is_offered_the_tools_that_it_lists(use, listed, offered):
    assert Toolbox([echo, refuse]).offer(Persona(name="Mira", tools=listed), use.turn) == offered


async def test_arguments_of_nearly_the_right_type_are_accepted(use):
    assert await result_of(use, "echo", '{"text": 7, "times": "2", "extra": 1}') == ToolResult("1", "77")


@pytest.mark.parametrize(
    ("name", "arguments", "told"),
    [
        ("refuse", "", "Not on a Sunday."),
        ("teleport", "{}", "no tool named teleport. There are: echo, refuse"),
        ("echo", "{}", "text Field required"),
        ("echo", '{"text": "a", "times": "often"}', "times Input should be a valid integer"),
        ("echo", '{"text": ', "Invalid JSON"),
        ("echo", "[]", "Bad arguments"),
    ],
)
async def test_a_bad_call_is_a_result_that_tells_the_model_why(use, name, arguments, told):
    result = await result_of(use, name, arguments)
    assert result.failed and told in result.text


async def test_a_crash_is_logged_and_its_result_gives_nothing_away(use, logs):
    assert await result_of(use, "crash") == ToolResult("1", "The tool failed.", failed=True)
    assert [(entry["event"], entry["tool"]) for entry in logs] == [("tool.failed", "crash")]


@pytest.mark.parametrize(("seconds", "text"), [(MAX_SECONDS - 1, "done"), (MAX_SECONDS, "The tool took too long.")])
async def test_a_slow_tool_is_stopped_at_its_deadline(use, seconds, text):
    assert (await result_of(use, "dawdle", f'{{"seconds": {seconds}}}')).text == text


async def test_a_long_result_is_cut_and_says_so(use):
    result = await result_of(use, "echo", f'{{"text": "a", "times": {MAX_RESULT_LENGTH + 1}}}')
    assert result.text == "a" * MAX_RESULT_LENGTH + "\n[cut short]"


async def test_every_call_is_answered_in_order_though_only_so_many_run(use):
    calls = [ToolCall(str(n), "echo", '{"text": "a"}') for n in range(MAX_CALLS_PER_STEP + 1)]
    results = await run_calls(calls, [echo], use)
    assert [result.call_id for result in results] == [call.id for call in calls]
    assert [result.failed for result in results] == [False] * MAX_CALLS_PER_STEP + [True]


async def test_calls_run_side_by_side_and_one_failure_spoils_no_other(use, logs):
    both_here = asyncio.Barrier(2)

    @tool
    async def meet(use: Use) -> str:
        await both_here.wait()
        return "met"

    calls = [ToolCall("1", "meet", ""), ToolCall("2", "crash", ""), ToolCall("3", "meet", "")]
    results = await asyncio.wait_for(run_calls(calls, [meet, crash], use), 5)
    assert [result.text for result in results] == ["met", "The tool failed.", "met"]


async def test_a_cancelled_turn_is_not_mistaken_for_a_failed_tool(use):
    started = asyncio.Event()

    @tool
    async def hang(use: Use) -> str:
        started.set()
        return await asyncio.Future()

    step = asyncio.create_task(run_calls([ToolCall("1", "hang", "")], [hang], use))
    await started.wait()
    step.cancel()
    with pytest.raises(asyncio.CancelledError):
        await step

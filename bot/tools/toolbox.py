"""What a tool is, and how a model's calls to tools are run."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, Concatenate, get_type_hints

import structlog
from pydantic import ConfigDict, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema

from bot.clock import Clock, deadline
from bot.events import Event
from bot.llm.messages import ToolCall, ToolResult, ToolSpec
from bot.personas import Persona

log = structlog.get_logger()

MAX_SECONDS = 20
MAX_RESULT_LENGTH = 6000
MAX_CALLS_PER_STEP = 6


class ToolError(Exception):
    """The call cannot be done. The message tells the model why."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Use:
    """Who is using a tool, and in answer to what."""

    persona: Persona
    event: Event
    clock: Clock
    random: Random = field(default_factory=Random)


@dataclass(frozen=True, slots=True, kw_only=True)
class Tool:
    spec: ToolSpec
    run: Callable[[Use, str], Awaitable[str]]  # takes the arguments as JSON


class Toolbox:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self._tools = list(tools)

    def offer(self, persona: Persona) -> list[Tool]:
        return [tool for tool in self._tools if persona.tools is None or tool.spec.name in persona.tools]


class _NoTitles(GenerateJsonSchema):
    """Titles repeat the names, and would be paid for in every prompt."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def tool(function: Callable[Concatenate[Use, ...], Awaitable[str]]) -> Tool:
    """Make a tool of an async function. The model reads its name, docstring and parameters after the first."""
    hints = get_type_hints(function, include_extras=True)
    _, *parameters = inspect.signature(function).parameters.values()
    fields: dict[str, Any] = {p.name: (hints[p.name], ... if p.default is p.empty else p.default) for p in parameters}
    form = create_model(function.__name__, __config__=ConfigDict(coerce_numbers_to_str=True), **fields)

    async def run(use: Use, arguments: str) -> str:
        try:
            values = form.model_validate_json(arguments.strip() or "{}")
        except ValidationError as error:
            problems = (" ".join([*map(str, problem["loc"]), problem["msg"]]) for problem in error.errors())
            raise ToolError(f"Bad arguments: {'; '.join(problems)}") from None
        return await function(use, **dict(values))

    schema = form.model_json_schema(schema_generator=_NoTitles)
    del schema["title"]
    return Tool(spec=ToolSpec(function.__name__, inspect.getdoc(function) or "", schema), run=run)


async def run_calls(calls: Sequence[ToolCall], tools: Iterable[Tool], use: Use) -> tuple[ToolResult, ...]:
    """Run one step's calls side by side. Whatever goes wrong becomes a result that the model can read."""
    offered = {tool.spec.name: tool for tool in tools}

    async def run(position: int, call: ToolCall) -> ToolResult:
        try:
            if call.name not in offered:
                raise ToolError(f"There is no tool named {call.name}. There are: {', '.join(offered)}.")
            if position >= MAX_CALLS_PER_STEP:
                raise ToolError(f"At most {MAX_CALLS_PER_STEP} calls run at once.")
            async with deadline(use.clock, use.clock.now() + MAX_SECONDS):
                text = await offered[call.name].run(use, call.arguments)
        except ToolError as error:
            return ToolResult(call.id, _cut(str(error)), failed=True)
        except TimeoutError:
            return ToolResult(call.id, "The tool took too long.", failed=True)
        except Exception:
            log.exception("tool.failed", tool=call.name)
            return ToolResult(call.id, "The tool failed.", failed=True)
        return ToolResult(call.id, _cut(text))

    return tuple(await asyncio.gather(*(run(position, call) for position, call in enumerate(calls))))


def _cut(text: str) -> str:
    return text if len(text) <= MAX_RESULT_LENGTH else f"{text[:MAX_RESULT_LENGTH]}\n[cut short]"

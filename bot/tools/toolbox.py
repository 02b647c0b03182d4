"""What a tool is, and how a model's calls to tools are run."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from random import Random
from typing import Any, Concatenate, get_type_hints

import structlog
from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema

from bot.clock import Clock, deadline
from bot.errors import OutdatedError
from bot.events import Author, Event
from bot.llm.messages import ToolCall, ToolResult, ToolSpec
from bot.personas import Action, Persona
from bot.turns import Turn
from bot.venue import File

log = structlog.get_logger()

DEFAULT_TOOLS = ("calculate", "current_time", "roll_dice", "memory", "reminders")
MAX_SECONDS = 20
MAX_RESULT_LENGTH = 6000
MAX_CALLS_PER_STEP = 6


class ToolError(Exception):
    """The call cannot be done. The message tells the model why."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Use:
    """Who is using a tool, and in which turn."""

    persona: Persona
    turn: Turn
    clock: Clock
    random: Random = field(default_factory=Random)

    @property
    def event(self) -> Event:
        return self.turn.event

    def attach(self, file: File) -> None:
        """To the reply."""
        self.turn.outbox.files.append(file)

    def cite(self, *sources: str, first: bool = False) -> None:
        """In small print under the reply, as far as they fit."""
        self.turn.outbox.cite(*sources, first=first)


@dataclass(frozen=True, slots=True, kw_only=True)
class Tool:
    """Something that a persona can call while it writes a reply."""

    spec: ToolSpec
    run: Callable[[Use, str], Awaitable[str]]  # takes the arguments as JSON
    groups: tuple[str, ...] = ()  # further names by which a persona may list it
    intent: str | None = None  # the classifier's intent that brings it forward
    doing: str = "working on it"  # for the status line
    seconds: float = MAX_SECONDS
    changes_world: bool = False  # and so runs only after deliberation
    is_repeatable: bool = False  # using it again does no harm, so a reroll may
    action: Action = "tool"  # which the persona must be permitted
    permits: Callable[[Author], bool] = lambda author: True


class Toolbox:
    def __init__(self, tools: Iterable[Tool] = ()) -> None:
        self._collections = [tools]

    def __iter__(self) -> Iterator[Tool]:
        return chain.from_iterable(self._collections)

    def add(self, tools: Iterable[Tool]) -> None:
        """It is gone through afresh for each turn, so what it holds may change."""
        self._collections.append(tools)

    def offer(self, persona: Persona, turn: Turn) -> list[Tool]:
        """What this persona may use for this person, with the tools that the message's intents call for first."""
        listed = set(DEFAULT_TOOLS if persona.tools is None else persona.tools)
        tools = [one for one in self if listed & {one.spec.name, *one.groups} and one.permits(turn.event.author)]
        tools = [one for one in tools if one.action in persona.permitted_actions]
        tools = [one for one in tools if one.is_repeatable or turn.origin != "reroll"]
        return sorted(tools, key=lambda one: one.intent not in turn.intents)


class _NoTitles(GenerateJsonSchema):
    """Titles repeat the names, and would be paid for in every prompt."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def tool(function: Callable[Concatenate[Use, ...], Awaitable[str]], **traits: Any) -> Tool:
    """Make a tool of an async function. The model reads its name, docstring and parameters after the first.

    `traits` are further fields of the Tool.
    """
    form, spec = _described(getattr(function, "__func__", function), is_method=inspect.ismethod(function))

    async def run(use: Use, arguments: str) -> str:
        try:
            values = form.model_validate_json(arguments.strip() or "{}")
        except ValidationError as error:
            problems = (" ".join([*map(str, problem["loc"]), problem["msg"]]) for problem in error.errors())
            raise ToolError(f"Bad arguments: {'; '.join(problems)}") from None
        result = function(use, **dict(values))
        return await result if inspect.isawaitable(result) else result

    return Tool(spec=spec, run=run, **traits)


@lru_cache(maxsize=256)
def _described(function: Callable[..., object], *, is_method: bool) -> tuple[type[BaseModel], ToolSpec]:
    hints = get_type_hints(function, include_extras=True)
    signature = list(inspect.signature(function).parameters.values())[is_method:]
    if not signature or hints.get(signature[0].name) in (str, int, float, bool):
        raise TypeError(f"the first parameter of the tool {function.__name__} should be a `Use`")
    parameters = signature[1:]
    fields: dict[str, Any] = {p.name: (hints[p.name], ... if p.default is p.empty else p.default) for p in parameters}
    form = create_model(function.__name__, __config__=ConfigDict(coerce_numbers_to_str=True), **fields)
    schema = form.model_json_schema(schema_generator=_NoTitles)
    del schema["title"]
    return form, ToolSpec(function.__name__, inspect.getdoc(function) or "", schema)


async def run_calls(calls: Sequence[ToolCall], tools: Iterable[Tool], use: Use) -> tuple[ToolResult, ...]:
    """Run one step's calls side by side. Whatever goes wrong becomes a result that the model can read."""
    offered = {tool.spec.name: tool for tool in tools}
    use.turn.life.commit()  # starting again would roll the dice twice
    use.turn.trace.add(tools=tuple(call.name for call in calls))

    async def run(position: int, call: ToolCall) -> ToolResult:
        try:
            if call.name not in offered:
                raise ToolError(f"There is no tool named {call.name}. There are: {', '.join(offered)}.")
            if position >= MAX_CALLS_PER_STEP:
                raise ToolError(f"At most {MAX_CALLS_PER_STEP} calls run at once.")
            if offered[call.name].action != "recall" and use.turn.gives_away(call.arguments):
                raise ToolError("Not done: that repeats what you were told in confidence. Leave that out.")
            async with deadline(use.clock, use.clock.now() + offered[call.name].seconds):
                return ToolResult(call.id, _cut(await offered[call.name].run(use, call.arguments)))
        except ToolError as error:
            return ToolResult(call.id, _cut(str(error)), failed=True)
        except OutdatedError:
            return ToolResult(call.id, "Not done: the words that it came from were taken back.", failed=True)
        except TimeoutError:
            return ToolResult(call.id, "The tool took too long.", failed=True)
        except Exception:
            log.exception("tool.failed", tool=call.name)
            return ToolResult(call.id, "The tool failed.", failed=True)

    results = await asyncio.gather(*(run(position, call) for position, call in enumerate(calls)))
    use.turn.outbox.results += [f"{call.name}: {result.text}" for call, result in zip(calls, results, strict=True)]
    return tuple(results)


def _cut(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"a tool should return a str, and returned {type(text).__name__}")
    return text if len(text) <= MAX_RESULT_LENGTH else f"{text[:MAX_RESULT_LENGTH]}\n[cut short]"

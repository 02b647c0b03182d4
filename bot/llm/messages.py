"""What goes to a model and what comes back, in no vendor's terms."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

USUAL_REPLY_TOKENS = 1000

OnText = Callable[[str], None]
"""Called as a reply streams in, with all of its text so far. After a retry that starts again from nothing.

A provider also calls it with the same text again, to show that a model that is reasoning has not hung.
"""


@dataclass(frozen=True, slots=True)
class Image:
    """A picture for a model to look at."""

    media_type: str
    data: bytes


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """A tool's name, description and parameters, as a model is shown them."""

    name: str
    description: str
    parameters: Mapping[str, Any]  # a JSON Schema


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A model's request to use a tool."""

    id: str
    name: str
    arguments: str  # JSON as the model wrote it, so possibly invalid


@dataclass(frozen=True, slots=True)
class ToolResult:
    """What a tool gave back, for the model to read."""

    call_id: str
    text: str
    failed: bool = False


@dataclass(frozen=True, slots=True)
class Message:
    """One message in a conversation with a model."""

    role: Literal["user", "assistant"]
    text: str = ""
    images: tuple[Image, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()  # on an assistant message
    tool_results: tuple[ToolResult, ...] = ()  # on the user message that follows it
    native: object = None  # what its provider needs back in a tool loop, such as signed reasoning
    ran_out: bool = False  # the model stopped at the output limit


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """What is sent to a model.

    Roles alternate, starting and ending with the user.
    """

    system: str  # the same from turn to turn, so that providers can cache it
    context: str = ""  # the rest of the instructions, which change; the built-in providers put it after the messages
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...] = ()
    may_call_tools: bool = True
    form: type[BaseModel] | None = None  # the shape of a structured answer; `Gateway.judge` sets it
    max_tokens: int = USUAL_REPLY_TOKENS  # of visible output; a model that reasons gets more
    seconds: float | None = None  # for each try, from start to finish
    temperature: float | None = None  # sent only where the model takes one
    sampling: tuple[tuple[str, float], ...] = ()  # such as top_p, by OpenAI's names; likewise
    is_judgement: bool = False  # so it is asked for without thinking; `Gateway.judge` sets it
    examples: int = 0  # so many of the first messages are worked examples that only a small model needs

    def texts(self) -> Iterator[str]:
        yield from (self.system, self.context)
        for message in self.messages:
            yield message.text
            yield from (call.arguments for call in message.tool_calls)
            yield from (result.text for result in message.tool_results)


@dataclass(slots=True)
class Usage:
    """The tokens that a call to a model used."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0  # of the input, read from the provider's cache
    cache_write_tokens: int = 0  # of the input, written to it

    def add(self, other: "Usage") -> None:
        self.input_tokens += other.input_tokens
        self.output_tokens += other.output_tokens
        self.cached_tokens += other.cached_tokens
        self.cache_write_tokens += other.cache_write_tokens

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(slots=True)
class Bill(Usage):
    """The tokens of some calls, with their cost as far as the operator has given prices."""

    cost: float = 0
    priced_tokens: int = 0


@dataclass(frozen=True, slots=True)
class Completion:
    """A model's answer, with the tokens that it used."""

    message: Message
    usage: Usage  # zero where the server did not say
    ran_out: bool = False  # it stopped at the output limit
    thought: str = ""  # its reasoning, where the server shows it


@dataclass(slots=True)
class Attempts:
    """What one message has left, over all of its calls and models. An attempt that succeeds is given back."""

    left: int = 12


@dataclass(frozen=True, slots=True, kw_only=True)
class Tag:
    """Whom a call to a model is for, and why."""

    server: str
    member: str
    persona: str
    purpose: str
    tally: Usage | None = None  # the call's tokens are added to this too
    attempts: Attempts | None = None
    deadline: float = 0  # of its turn
    is_prompted: bool = True
    check: Callable[[], None] | None = None  # raises, just before any attempt, if the prompt may no longer be sent

    @property
    def is_optional(self) -> bool:
        """Nobody asked for it, so it is the last to be served and the first to be stopped."""
        return not self.is_prompted or self.purpose in ("gate", "facts", "summary", "thought")


def estimate_tokens(text: str) -> int:
    """Guess how many tokens a text takes.

    A little high for English, and about right for scripts that take several bytes a letter.
    """
    return (len(text.encode(errors="replace")) * 3 + 9) // 10

"""What is known about models, as `models.yaml` declares it and the operator's `quirks.yaml` corrects it."""

from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from bot.files import FileModel, find_yaml, read_yaml

Tokens = Annotated[int, Field(ge=16, le=100_000_000)]

_OURS = ("model", "messages", "input", "stream", "tools", "response_format")


def _further_fields(fields: dict[str, Any]) -> dict[str, Any]:
    if taken := [name for name in fields if name in _OURS]:
        raise ValueError(f"cannot hold {taken[0]}, which the bot sets itself")
    return fields


def _no_number(value: object) -> object:
    """0 and 1 would pass for false and true."""
    if isinstance(value, str) and any(map(str.isdigit, value)):
        raise ValueError("should be true or false. To send a value, write extra_body: {temperature: 0.7}")
    return value


def _pattern(pattern: str) -> str:
    if ":" not in pattern and not pattern.startswith("*"):
        raise ValueError(f"should be written as in CHAT_MODEL, such as openai:{pattern}, or start with * in quotes")
    return pattern


class Quirks(FileModel):
    """What a model can do. These defaults are for an unknown model, and a known one has its own."""

    api: Literal["chat", "responses"] = "chat"
    """Which of OpenAI's APIs to speak. A server at OPENAI_BASE_URL gets Chat Completions, unless quirks.yaml says."""
    token_parameter: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    """The name under which the output limit is sent."""
    context: int | None = Field(default=None, ge=500, le=100_000_000)
    """The most tokens of prompt and reply together. Give it only if it is small enough to matter."""
    reply_tokens: Tokens | None = None
    """The most tokens in a reply, whatever is asked for. It does not cut a judgement short."""
    reasoning_tokens: int = Field(default=2000, ge=0, le=1_000_000)
    """Tokens added to the output limit, to leave room for the model's hidden reasoning."""
    reasoning_effort: Literal["default", "none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    """How hard it thinks. With `default`, that is left to its server."""
    stop_thinking: Literal["effort", "switch", "never"] = "effort"
    """How a judgement is kept from thinking: by an effort of none, by `thinking: disabled`, or not at all."""
    echo_reasoning: bool = False
    """Whether, when it has tools, it needs `reasoning_content` on every earlier message of its own."""
    temperature: Annotated[bool, BeforeValidator(_no_number)] = True
    """Whether it takes a temperature."""
    without_sampling: tuple[str, ...] = ()
    """Sampling settings that it is not sent, such as top_p. One that takes no temperature is sent none."""
    images: bool = True
    """Whether it sees pictures."""
    tools: bool = True
    """Whether it can call tools."""
    without_tools: tuple[str, ...] = ()
    """Tools that it is not offered, by name."""
    tool_choice: bool = True
    """Whether it obeys when told to call no more tools. If not, they are taken away."""
    user_after_tools: bool = True
    """Whether a user's message may follow a tool's result. If not, its text is added to that result."""
    stream_options: bool = True
    """Whether it can be asked to count tokens while it streams."""
    cuts_prompts: bool = True
    """Whether its server may cut a long prompt without saying so. If so, the bot watches its token counts."""
    cache_marks: bool = False
    """Whether it caches a prompt only up to a mark, and charges for doing so."""
    forms: Literal["schema", "json", "prompt"] = "schema"
    """How a structured answer is asked for: by its schema, as any JSON object, or in the prompt alone."""
    plain_roles: bool = False
    """Whether it takes only user and assistant messages, in turn."""
    longest_prompt: int | None = Field(default=None, ge=300, le=100_000_000)
    """A longer prompt is trimmed to this many tokens."""
    longest_output: Tokens | None = None
    """A cap on the output limit, reasoning included."""
    needs_examples: bool = True
    """Whether it is shown the gate's worked examples, which double that prompt."""
    weak: bool = False
    """Whether it is a poor judge. As the utility model, a weak one turns the cautious policy on."""
    extra_body: Annotated[dict[str, Any], AfterValidator(_further_fields)] = Field(default={})
    """Further fields for each request, such as top_p. Where the bot sends the same field, its own value stands."""


class QuirksFile(FileModel):
    models: dict[Annotated[str, AfterValidator(_pattern)], Quirks] = Field(default={})
    """Each model, named as in CHAT_MODEL, with * for anything. All that match apply, and a later one wins."""

    def over(self, quirks: Quirks, spec: str) -> Quirks:
        for pattern, own in self.models.items():
            if matches(spec, pattern):
                quirks = quirks.model_copy(update=own.model_dump(exclude_unset=True))
        return quirks


class Defaults(FileModel):
    chat: str
    utility: str


class Rule(FileModel):
    match: tuple[str, ...]
    where: Literal["anywhere", "vendor"] = "anywhere"
    quirks: Quirks


class Catalog(FileModel):
    defaults: dict[str, Defaults]
    rules: tuple[Rule, ...]

    def quirks_of(self, spec: str, *, at_vendor: bool) -> Quirks:
        declared: dict[str, Any] = {}
        for rule in self.rules:
            if (at_vendor or rule.where == "anywhere") and any(matches(spec, p) for p in rule.match):
                declared |= rule.quirks.model_dump(exclude_unset=True)
        if not at_vendor:
            declared["api"] = "chat"
        return Quirks(**declared)


def matches(spec: str, pattern: str) -> bool:
    return fnmatchcase(spec.lower(), pattern.lower())


def load_quirks(data_dir: Path) -> QuirksFile:
    return read_yaml(path, QuirksFile) if (path := find_yaml(data_dir, "quirks")) else QuirksFile()


@cache
def load_catalog() -> Catalog:
    return read_yaml(Path(__file__).with_name("models.yaml"), Catalog)

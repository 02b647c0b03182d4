"""What is known about models, as `models.yaml` declares it."""

from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, Literal

from bot.files import FileModel, read_yaml


class Quirks(FileModel):
    """The defaults suit an unknown model on a compatible server."""

    api: Literal["chat", "responses"] = "chat"
    """Which of OpenAI's APIs to speak. A server at OPENAI_BASE_URL always gets Chat Completions."""
    token_parameter: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    context: int | None = None
    """Tokens of prompt and reply together. Given only where it is small enough to matter."""
    reply_tokens: int | None = None
    """A cap on prose, whatever a request asks for. A structured answer has to reach its end."""
    reasoning_tokens: int = 2000
    """Added to the output limit, which hidden reasoning counts against."""
    reasoning_effort: Literal["none", "low", "medium", "high"] | None = None
    temperature: bool = True
    images: bool = True
    tools: bool = True
    stream_options: bool = True
    cache_marks: bool = False
    """It caches a prompt only up to a mark, and charges for doing so."""
    forms: Literal["schema", "json", "prompt"] = "schema"
    """How a structured answer is asked for: by its schema, as any JSON object, or in the prompt alone."""
    plain_roles: bool = False
    """It takes only a user and an assistant, in turn."""
    longest_prompt: int | None = None
    """A longer prompt is trimmed to this many tokens."""
    longest_output: int | None = None
    """A cap on the output limit, reasoning included."""
    weak: bool = False
    """A poor judge. As the utility model, it turns the cautious policy on."""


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
            if (at_vendor or rule.where == "anywhere") and any(fnmatchcase(spec.lower(), p) for p in rule.match):
                declared |= rule.quirks.model_dump(exclude_unset=True)
        if not at_vendor:
            declared["api"] = "chat"
        return Quirks(**declared)


@cache
def load_catalog() -> Catalog:
    return read_yaml(Path(__file__).with_name("models.yaml"), Catalog)

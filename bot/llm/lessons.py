"""What has been learned about one model from its server's objections."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from bot.clock import HOUR
from bot.llm.adapting import Adaptation
from bot.llm.messages import Request
from bot.llm.models import Model
from bot.llm.trimming import estimate_input

KEPT_SECONDS = HOUR  # so a wrong lesson, or one about a server that has since been mended, ends by itself

_TOKEN_PARAMETERS = ("max_tokens", "max_completion_tokens")


@dataclass
class Lessons:
    """One odd request must not cost everybody else anything, so what the model has been seen to take is never lost."""

    _quirks: dict[str, tuple[Any, float]] = field(default_factory=dict)  # each with the time at which it ends
    _needless: set[tuple[str, Any]] = field(default_factory=set)
    _longest_read: int = 0

    def quirks(self, now: float) -> dict[str, Any]:
        return {name: value for name, (value, until) in self._quirks.items() if now < until}

    def learn(self, model: Model, sent: Request, adaptations: Iterable[Adaptation], now: float) -> None:
        """From a call that was answered, and only then, so that a misread complaint does no harm."""
        for adaptation in adaptations:
            if not adaptation.is_lasting or not self._needless.isdisjoint(_changes(adaptation)):
                continue
            quirks = adaptation.quirks
            if adaptation.too_long:  # the new length is a guess
                if adaptation.too_long <= self._longest_read:
                    continue
                quirks = {"longest_prompt": max(quirks["longest_prompt"], self._longest_read)}
            self._quirks |= {name: (value, now + KEPT_SECONDS) for name, value in quirks.items()}
        self._needless.update(_shown_needless(model, sent))
        self._longest_read = max(self._longest_read, estimate_input(sent))


def _shown_needless(model: Model, sent: Request) -> Iterator[tuple[str, Any]]:
    """The changes that an answer to this request rules out. Not so a temperature, which some take only at times."""
    quirks = model.quirks
    yield from (("token_parameter", name) for name in _TOKEN_PARAMETERS if name != quirks.token_parameter)
    yield from ((name, False) for name in ("stream_options", "cache_marks") if getattr(quirks, name))
    if sent.system:
        yield "plain_roles", True
    if sent.is_judgement and quirks.stop_thinking != "never":
        yield "stop_thinking", "never"
    if sent.tools:
        yield "tools", False
        yield from (("without_tools", tool.name) for tool in sent.tools)
    if sent.form and quirks.forms == "schema":
        yield from (("forms", "json"), ("forms", "prompt"))
    if any(message.images for message in sent.messages):
        yield "images", False


def _changes(adaptation: Adaptation) -> Iterator[tuple[str, Any]]:
    for name, value in adaptation.quirks.items():
        yield from ((name, one) for one in (value if isinstance(value, tuple) else [value]))

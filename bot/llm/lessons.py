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


@dataclass
class Lessons:
    """One odd request must not cost everybody else anything, so what the model has been seen to take is never lost."""

    _quirks: dict[str, tuple[Any, float]] = field(default_factory=dict)  # each with the time at which it ends
    _taken: set[str] = field(default_factory=set)
    _longest_read: int = 0

    def quirks(self, now: float) -> dict[str, Any]:
        return {name: value for name, (value, until) in self._quirks.items() if now < until}

    def learn(self, model: Model, sent: Request, adaptations: Iterable[Adaptation], now: float) -> None:
        """From a call that was answered, and only then, so that a misread complaint does no harm."""
        for adaptation in adaptations:
            if not adaptation.is_lasting or adaptation.subject in self._taken:
                continue
            quirks = adaptation.quirks
            if adaptation.too_long:  # the new length is a guess
                if adaptation.too_long <= self._longest_read:
                    continue
                quirks = {"longest_prompt": max(quirks["longest_prompt"], self._longest_read)}
            self._quirks |= {name: (value, now + KEPT_SECONDS) for name, value in quirks.items()}
        self._taken.update(_subjects_in(model, sent))
        self._longest_read = max(self._longest_read, estimate_input(sent))


def _subjects_in(model: Model, sent: Request) -> Iterator[str]:
    if sent.system:
        yield "roles"
    if sent.is_judgement and model.quirks.stop_thinking != "never":
        yield "anything"  # so an objection that names nothing is not to that
    if sent.tools:
        yield "tools"
    if sent.form and model.quirks.forms == "schema":
        yield "response_format"
    if any(message.images for message in sent.messages):
        yield "images"

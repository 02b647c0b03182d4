"""A message in its context, for a model that judges it from outside."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from bot.events import Event
from bot.llm import Message, estimate_tokens
from bot.personas import Cast
from bot.prompts.gaps import gap
from bot.prompts.speakers import labels
from bot.prompts.templates import render
from bot.prompts.transcript import QUOTE_TOKENS, clip, fitting, labelled


@dataclass(frozen=True, slots=True)
class Chat:
    """Each line is `name: text`, or marks a gap."""

    message: str
    earlier: Sequence[str] = ()
    is_adult: bool = False

    @classmethod
    def of(
        cls, event: Event, earlier: Sequence[Event], cast: Cast, tokens_for: Callable[[Event], int] | None = None
    ) -> Self:
        """`tokens_for` says how long each earlier line may be, where its gist will do."""
        names, lines = labels(events := [*earlier, event], cast), []
        for past, after in pairwise(events):
            line = labelled(past, names)
            if tokens_for:
                line = clip(line, estimate_tokens(names[past.author]) * 2 + tokens_for(past))  # the name stays whole
            lines += [line, gap(past, after)]
        return cls(labelled(event, names, QUOTE_TOKENS), list(filter(None, lines)), event.room.is_adult)

    def within(self, tokens: int) -> Message:
        """The message, after as many earlier ones as fit."""
        message = clip(self.message, tokens)
        earlier = "\n".join(fitting(reversed(self.earlier), tokens - estimate_tokens(message))[::-1])
        return Message("user", render("message_in_context", is_adult=self.is_adult, earlier=earlier, message=message))


def in_context(event: Event, earlier: Sequence[Event], cast: Cast, tokens: int) -> tuple[Message, ...]:
    return (Chat.of(event, earlier, cast).within(tokens),)

"""One attempt at one model: in its turn, within the limits, and paid for however it ends."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import inf

from bot.clock import Clock
from bot.llm.budget import Budget
from bot.llm.errors import MalformedError, ModelError, NotAskedError, RefusedError
from bot.llm.fair_limiter import FairLimiter
from bot.llm.layout import without_block
from bot.llm.messages import USUAL_REPLY_TOKENS as USUAL_REPLY_TOKENS  # released under this module
from bot.llm.messages import Completion, Message, OnText, Request, Tag, Usage, estimate_tokens
from bot.llm.models import Model
from bot.llm.providers import Provider
from bot.llm.timeouts import in_time, silence_allowed
from bot.llm.trimming import estimate_input, estimate_message
from bot.llm.vetting import CHARACTERS_A_TOKEN, cut_to_length, vetted

KEPT_FOR_THE_REPLY = 3  # of a message's attempts


class _RanOnError(Exception):
    """Raised from inside a stream, to hang up on it."""


@contextmanager
def counted(tag: Tag) -> Iterator[None]:
    """Take one of the message's attempts. It is taken first, so that calls side by side cannot overrun."""
    if not (attempts := tag.attempts):
        yield
        return
    if attempts.left <= (0 if tag.purpose == "reply" else KEPT_FOR_THE_REPLY):
        raise NotAskedError("this message has had all of its attempts")
    attempts.left -= 1
    yield
    attempts.left += 1


@dataclass
class Sender:
    budget: Budget
    limiter: FairLimiter
    clock: Clock

    async def send(
        self, provider: Provider, model: Model, request: Request, tag: Tag, on_text: OnText | None, *, is_last: bool
    ) -> Message:
        """The request is already fitted to the model. Unless it `is_last`, a hang is cut short for the next one."""
        prompt, heard = estimate_input(request), ""

        def hear(text: str) -> None:
            nonlocal heard
            stir()
            if len(text) > request.max_tokens * CHARACTERS_A_TOKEN:
                heard = text
                raise _RanOnError
            if on_text and text != heard:
                on_text(cut_to_length(without_block(text), model, request))
            heard = text

        held = Usage(prompt, request.max_tokens)
        async with self.budget.reserve(tag, held.total, self.budget.cost_of(model, held)), self.limiter.one_for(tag):
            if tag.check:
                tag.check()
            silence = inf if is_last else silence_allowed(tag, self.clock.now())
            async with in_time(self.clock, whole=request.seconds or inf, silence=silence) as stir:
                try:
                    with self.budget.in_flight(tag, model, held):
                        completion = await provider.complete(model, request, hear)
                except _RanOnError:
                    completion = Completion(Message("assistant", heard), Usage(prompt, estimate_tokens(heard)), True)
                except (asyncio.CancelledError, ModelError) as error:
                    # No count comes with these, but the model was at work unless the server turned the call away.
                    if heard or isinstance(error, asyncio.CancelledError | RefusedError | MalformedError):
                        self.budget.spend(tag, model, Usage(prompt, estimate_tokens(heard)))
                    raise
            message, told = completion.message, completion.usage
            written = told.output_tokens or (request.max_tokens if completion.ran_out else estimate_message(message))
            self.budget.spend(
                tag, model, replace(told, input_tokens=told.input_tokens or prompt, output_tokens=written)
            )
        return vetted(model, request, completion)

"""The one layer that tries again: down the fallback order at once, and after a pause from the top."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt, wait_random_exponential

from bot.clock import Clock, sleep
from bot.llm.errors import MalformedError, ModelError, NotAskedError, RefusedError, TransientError
from bot.llm.models import Model

T = TypeVar("T")

TRIES = 3
LONGEST_PAUSE = 60  # a server that asks for more is given up on, since the turn would be over first

_backoff = wait_random_exponential(multiplier=1, min=0.25, max=8)


async def first_answer(
    models: Sequence[Model], attempt: Callable[[Model], Awaitable[T]], clock: Clock, tries: int
) -> T:
    """Try each model up to `tries` times, and raise the last failure if none answers."""
    failures: dict[Model, ModelError] = {}

    def hopeful() -> list[Model]:
        return [model for model in models if model not in failures or _may_pass(failures[model])]

    async def try_each() -> T:
        for model in hopeful():
            try:
                return await attempt(model)
            except (RefusedError, NotAskedError):
                raise  # these are answers, and another model is no way round them
            except ModelError as error:
                failures[model] = error
        raise failures[model]

    def worth_another_round(error: BaseException) -> bool:
        return error in failures.values() and bool(hopeful())

    def pause(state: RetryCallState) -> float:
        """A model that merely answered badly needs no rest."""
        asked = [error.retry_after for model in hopeful() if isinstance(error := failures[model], TransientError)]
        return max(_backoff(state), *asked) if asked else 0

    retrying = AsyncRetrying(
        stop=stop_after_attempt(tries),
        retry=retry_if_exception(worth_another_round),
        wait=pause,
        sleep=partial(sleep, clock),
        reraise=True,
    )
    return await retrying(try_each)


def _may_pass(error: ModelError) -> bool:
    if isinstance(error, TransientError):
        return error.retry_after <= LONGEST_PAUSE
    return isinstance(error, MalformedError)

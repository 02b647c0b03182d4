"""Downloads and generation, which may take minutes."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


async def in_thread(work: Callable[[threading.Event], T]) -> T:
    """Like `asyncio.to_thread`, but cancelling sets the event, and the process can exit without waiting."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()
    stop = threading.Event()

    def run() -> None:
        try:
            outcome.set_result(work(stop))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        return await asyncio.wrap_future(outcome)
    finally:
        stop.set()

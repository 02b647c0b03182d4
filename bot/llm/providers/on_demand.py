"""Putting off the import of an SDK, which takes about a second, until it is needed."""

import asyncio
from importlib import import_module
from typing import Generic, TypeVar

T = TypeVar("T")


class OnDemand(Generic[T]):
    """A class from one of this package's modules, built once and in a thread."""

    def __init__(self, module: str, name: str, *arguments: object) -> None:
        self._build = lambda: getattr(import_module(f"{__package__}.{module}"), name)(*arguments)
        self._building = asyncio.Lock()
        self._built: T | None = None

    async def get(self) -> T:
        async with self._building:
            if self._built is None:
                self._built = await asyncio.to_thread(self._build)
            return self._built

"""Where the parts of every extension go, the built-in ones included. The engine looks them up here as it runs."""

from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext
from dataclasses import replace
from typing import Any

from bot.app.extensions import BUILT_IN, Extension, blaming
from bot.app.hearth import Hearth
from bot.app.parts import HOOKS, Parts
from bot.attention.adapters import ADAPTERS, Adapter
from bot.attention.directors import Director
from bot.llm import Provider
from bot.tools import Tool, Toolbox


class Registry:
    def __init__(self) -> None:
        self.adapters: dict[str, Adapter] = {}
        self.providers: dict[str, Provider] = {}
        self.toolbox = Toolbox()
        self.directors: list[Director] = []
        self._hooks: dict[str, Any] = {hook: [] for hook in HOOKS}
        self.hooks = Parts(**self._hooks)  # the same lists, with their types

    async def install(self, extension: Extension, hearth: Hearth, closing: AsyncExitStack) -> None:
        """Raise a ConfigError that names the extension, if it cannot be."""
        with nullcontext() if extension.name == BUILT_IN else blaming(extension.name):
            self.adapters.update(extension.by_full_name(extension.adapters))
            self.providers.update(extension.by_full_name(extension.providers))
            more = extension.setup and extension.setup(hearth)
            if isinstance(more, AbstractAsyncContextManager):
                more = await closing.enter_async_context(more)
            for parts in filter(None, (extension, more)):
                self._add(parts, extension.name, hearth)

    def _add(self, parts: Parts, extension: str, hearth: Hearth) -> None:
        if not isinstance(parts, Parts):
            raise TypeError("its setup should return Parts or None, or be an async context manager that yields one")
        self.toolbox.add(parts.tools if extension == BUILT_IN else [self._own(one, extension) for one in parts.tools])
        for hook, functions in self._hooks.items():
            functions.extend(getattr(parts, hook))
        for director in parts.directors:
            if director.name in (*ADAPTERS, *self.adapters, "mode", *(one.name for one in self.directors)):
                raise ValueError(f"there is a director or an adapter called {director.name} already")
            self.directors.append(director)
        for group in parts.commands:
            hearth.controls.add(group)
        for path, wrapper in parts.wrappers.items():
            hearth.controls.wrap(path, wrapper)

    def _own(self, tool: Tool, extension: str) -> Tool:
        if other := next((one for one in self.toolbox if one.spec.name == tool.spec.name), None):
            owner = f", in {other.groups[-1]}" if other.groups else ""
            raise ValueError(f"there is a tool called {tool.spec.name} already{owner}")
        return replace(tool, groups=(*tool.groups, extension))

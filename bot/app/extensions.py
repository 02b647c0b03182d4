"""What an extension is, and how those that are installed are found."""

import re
from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from typing import Any, TypeVar

from bot.app.config import Config
from bot.app.hearth import Hearth
from bot.app.part_checks import check_functions, check_mapping, check_provider
from bot.app.parts import Parts
from bot.attention.adapters import Adapter
from bot.errors import ConfigError
from bot.files.problems import suggestion
from bot.judgements.judgement import Judgement
from bot.llm import Models, Provider
from bot.personas import Library

T = TypeVar("T")

ENTRY_POINTS = "hearthside.extensions"
BUILT_IN = "hearthside"

FrontEnd = Callable[[Config], Coroutine[Any, Any, None]]
"""Opens a hearth on a venue of its own, and runs until it is done or cancelled."""


@dataclass(frozen=True, kw_only=True)
class Extension(Parts):
    """A package that adds to the bot.

    Files and settings call its adapters, providers and front ends `NAME.KEY`, and all of its tools `NAME`.

    It takes every keyword of Parts, and these:

    adapters: by key, a plain `function(cue, persona)` that gives an Opinion or None. It runs for every message, so it
        must not wait.
    providers: by key, a Provider. A request with a `form` wants JSON of that shape.
    front_ends: by key, an async `function(config)` that opens a hearth on its own Venue, and runs until it is done.
    judgements: each a Judgement with labelled `examples`, which `hearthside eval NAME.KEY` scores by its name.
    setup: a `function(hearth)` that gives more Parts, or an async context manager that yields them and stays open
        until the bot stops. `hearthside check` runs it on an empty database.
    """

    name: str
    adapters: Mapping[str, Adapter] = field(default_factory=dict)
    providers: Mapping[str, Provider] = field(default_factory=dict)
    front_ends: Mapping[str, FrontEnd] = field(default_factory=dict)
    # For parts that need the hearth. Whatever a context manager opens stays open for as long as the hearth does.
    setup: Callable[[Hearth], Parts | AbstractAsyncContextManager[Parts | None] | None] | None = None
    judgements: Sequence[Judgement[Any, Any]] = ()  # for `hearthside eval` to score

    def __post_init__(self) -> None:
        if self.name == BUILT_IN:  # ours are held by mypy, and a caller's stand-in for a provider may be partial
            return
        super().__post_init__()
        for name in ("adapters", "providers", "front_ends"):
            check_mapping(name, getattr(self, name))
        check_functions("adapters", self.adapters.values(), "cue, persona", is_async=False)
        check_functions("front_ends", self.front_ends.values(), "config")
        check_functions("setup", filter(None, [self.setup]), "hearth", is_async=False)
        for provider in self.providers.values():
            check_provider(provider)
        for name in (self.name, *self.adapters, *self.providers, *self.front_ends):
            if not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
                raise ValueError(f"{name!r} should be a name of lower-case letters, digits, - and _")

    def by_full_name(self, parts: Mapping[str, T]) -> Mapping[str, T]:
        return parts if self.name == BUILT_IN else {f"{self.name}.{key}": part for key, part in parts.items()}


def find_extensions(given: Iterable[Extension] = ()) -> list[Extension]:
    """Those that are installed, and then these. One that is given stands in for an installed one of its name."""
    found: dict[str, Extension] = {}
    makers = {BUILT_IN: "the bot itself"}
    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        with blaming(f"{point.name} ({point.value})"):
            if not isinstance(extension := point.load(), Extension):
                raise TypeError(f"it should be a bot.api.Extension, and is a {type(extension).__name__}")
            if extension.name in makers:
                raise ValueError(f"its name, {extension.name!r}, is taken by {makers[extension.name]}")
            found[extension.name], makers[extension.name] = extension, point.value
    own: dict[str, Extension] = {}
    for extension in given:
        with blaming(getattr(extension, "name", repr(extension))):
            if extension.name in (BUILT_IN, *own):
                raise ValueError(f"the name {extension.name!r} is taken")
            own[extension.name] = extension
    return list((found | own).values())


def installed_providers() -> dict[str, Provider]:
    """For a command that opens no hearth."""
    return {name: one for each in find_extensions() for name, one in each.by_full_name(each.providers).items()}


def check_names(library: Library, models: Models, extensions: Sequence[Extension]) -> None:
    """Raise ConfigError if a file or a setting names an adapter or a provider that no extension has."""
    adapters = [name for one in extensions for name in one.by_full_name(one.adapters)]
    providers = [name for one in extensions for name in one.by_full_name(one.providers)]
    problems = [
        _unknown(f"{path}: adapters", name, adapters)
        for path, persona in library.files.items()
        for name in persona.chain
        if "." in name and name not in adapters
    ]
    for setting, chosen in (("CHAT_MODEL", models.chat), ("UTILITY_MODEL", models.utility)):
        missing = (model.adapter for model in chosen if model.is_from_extension and model.adapter not in providers)
        problems += [_unknown(setting, name, providers) for name in missing]
    if problems:
        raise ConfigError("\n".join(problems))


@contextmanager
def blaming(extension: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = str(error) if isinstance(error, ConfigError) else f"{type(error).__name__}: {error}"
        raise ConfigError(
            f"The extension {extension} is broken. {cause.rstrip('.')}. Mend it, or uninstall it."
        ) from error


def _unknown(place: str, name: str, known: list[str]) -> str:
    remedy = suggestion(name, known) if known else "Install the extension that has it."
    return f"{place}: no installed extension offers {name!r}. {remedy}"

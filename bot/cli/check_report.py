"""What `hearthside check` says of files that load: its warnings, and a summary."""

import asyncio
import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import typer

from bot.app import load_config, open_hearth
from bot.app.extensions import find_extensions
from bot.controls.reviewing import review_book, review_persona
from bot.files.problems import suggestion
from bot.llm import Models, choose_models
from bot.llm.catalog import Quirks, load_quirks, matches
from bot.llm.gateway import prompt_room
from bot.llm.models import find_model
from bot.personas import Library, load_library
from bot.settings import Settings
from bot.tools.catalog import BUILT_IN_NAMES
from bot.tools.mcp import read_servers
from bot.venue import Venue


def report(settings: Settings) -> None:
    library, models, mcp = load_library(settings), choose_models(settings), read_servers(settings.data_dir)
    for warning in filter(None, [*mcp.warnings, settings.web_warning, *_misnamed_files(settings)]):
        _warn(warning)
    extensions = {one.name: [tool.spec.name for tool in one.tools] for one in find_extensions()}
    if extensions:
        asyncio.run(_try_extensions(settings))
    for warning in (*_unknown_tools(settings, library, mcp.servers, extensions), *_losses(settings, library, models)):
        _warn(warning)
    quirks = "".join(f"Quirks:     {line}\n" for line in _own_quirks(settings, library, models))
    own_lore = sum(len(each.lorebook) for each in library.personas)
    typer.echo(
        f"Personas:   {', '.join(each.name for each in library.personas)} (in {settings.personas_dir})\n"
        f"Profiles:   {', '.join(library.profiles)}\n"
        f"Principles: {len(library.principles)}\n"
        f"Lore:       {own_lore} in personas, {len(library.lorebook)} shared\n"
        f"MCP:        {', '.join(mcp.servers) or 'no servers'}\n"
        f"Extensions: {', '.join(extensions) or 'none'}\n"
        f"Chat:       {', '.join(map(str, models.chat))}\n"
        f"Utility:    {', '.join(map(str, models.utility))}\n"
        f"{quirks}"
        f"Discord:    {'a token is set' if settings.discord_token else 'no token, so the terminal only'}\n"
        "No problems found."
    )


def _warn(text: str) -> None:
    typer.echo(f"Warning: {text}", err=True)


def _misnamed_files(settings: Settings) -> Iterator[str]:
    """Notepad adds .txt to a name, and Windows then hides that ending."""
    for folder in (settings.personas_dir, settings.data_dir, Path()):
        for path in sorted(folder.glob("*.txt")):
            if path.stem.lower().endswith((".yaml", ".yml", ".env")):
                yield f"{path}: is not read, because its name ends in .txt. Rename it to {path.stem}."


def _unknown_tools(
    settings: Settings, library: Library, servers: Collection[str], extensions: Mapping[str, Collection[str]]
) -> Iterator[str]:
    """No error, since a persona may come from a bot that has other servers."""
    known = sorted({*BUILT_IN_NAMES, *servers, *extensions, *chain(*extensions.values())})
    borrowed = tuple(f"mcp_{server}__" for server in servers)
    for path, each in library.files.items():
        for name in each.tools or ():
            if name not in known and not name.startswith(borrowed):
                yield f"{path}: tools: {name!r} is not a tool, a group or an MCP server. {suggestion(name, known)}"
    for pattern, quirks in load_quirks(settings.data_dir).models.items():
        for name in quirks.without_tools:
            if name not in known and not name.startswith(borrowed):
                yield f"quirks.yaml: {pattern}: without_tools: {name!r} is no tool. {suggestion(name, known)}"


def _losses(settings: Settings, library: Library, models: Models) -> Iterator[str]:
    """What will be cut for the models in use, or can never be cued."""
    readers = []
    for path, each in library.files.items():
        own = [find_model(spec, settings, "A persona's model") for spec in each.chat_model]
        readers.append((each.lore, tokens := prompt_room(own or models.chat, settings)))
        yield from (f"{path}: {warning}" for warning in review_persona(each, tokens))
    yield from (f"lorebook.yaml: {warning}" for warning in review_book(library.lorebook, readers))


def _own_quirks(settings: Settings, library: Library, models: Models) -> Iterator[str]:
    """What quirks.yaml says of each model in use. An entry that fits none may be a typo, or kept for later."""
    file = load_quirks(settings.data_dir)
    own = [find_model(spec, settings, "A persona's model") for each in library.personas for spec in each.own_models]
    specs = list(dict.fromkeys(map(str, [*models.chat, *models.utility, *own])))
    for pattern in file.models:
        if not any(matches(spec, pattern) for spec in specs):
            _warn(f"quirks.yaml: {pattern!r} fits no model in use: {', '.join(specs)}.")
    for spec in specs:
        if given := file.over(Quirks(), spec).model_dump(exclude_unset=True):
            yield f"{spec} {json.dumps(given, ensure_ascii=False)}"


async def _try_extensions(settings: Settings) -> None:
    """Clashes and `setup` show only when a hearth opens. This one has an empty database, and is never started."""
    config = load_config(settings)
    with TemporaryDirectory() as scratch:
        apart = settings.model_copy(update={"data_dir": Path(scratch), "database_url": None})
        async with open_hearth(replace(config, settings=apart, servers={}), cast(Venue, None)):
            pass

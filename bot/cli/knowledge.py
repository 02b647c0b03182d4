"""The operator's way into a server's documents. No command needs a chat model or a key."""

import asyncio
import json
import sys
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.memory import persona_id
from bot.cli.progress import progress_bar
from bot.cli.startup import started
from bot.errors import ConfigError
from bot.events import TERMINAL, Room
from bot.settings import Settings

if TYPE_CHECKING:
    from bot.knowledge.finding.finder import Finding, Query
    from bot.knowledge.reading import Manuscript
    from bot.knowledge.shelf import Shelf

knowledge = typer.Typer(help="Add, list, search and remove a server's documents.", no_args_is_help=True)

QUESTION = '{"question": "…", "history": [{"author": "…", "text": "…"}]}'

Server = Annotated[str, typer.Option(help="A server's id. By default the terminal.")]


@knowledge.command()
def add(
    paths: Annotated[list[Path], typer.Argument(help="Files and folders.")],
    server: Server = TERMINAL,
    room: Annotated[
        str, typer.Option(help="A channel's id: only its readers get answers. By default, everybody.")
    ] = "",
    names: Annotated[
        list[str] | None, typer.Option("--persona", help="Only this persona knows them. It may be given again.")
    ] = None,
) -> None:
    """Add documents in place of any of the same name, and print how many."""
    with started() as settings:
        personas = [persona_id(settings, name) for name in names or ()]
        asyncio.run(_add(settings, _read(paths), Room(id=room, server=server), personas))


@knowledge.command("list")
def list_documents(server: Server = TERMINAL) -> None:
    """List a server's documents, newest first."""
    with started() as settings:
        asyncio.run(_list(settings, server))


@knowledge.command()
def search(
    server: Server = TERMINAL,
    name: Annotated[str, typer.Option("--persona", help="Only the documents that this persona knows.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=100, help="How many passages for each question.")] = 10,
    as_json: Annotated[
        bool, typer.Option("--json", help="Read question and history, and write documents and confidence, as JSON.")
    ] = False,
) -> None:
    """For each line of standard input, list the passages that answer it, from all of a server's channels."""
    with started() as settings:
        asyncio.run(_search(settings, server, name and persona_id(settings, name), limit, as_json=as_json))


@knowledge.command()
def remove(
    name: Annotated[str, typer.Argument(help="The document, as `knowledge list` names it.")],
    server: Server = TERMINAL,
    room: Annotated[str | None, typer.Option(help="A channel's id. By default it goes from every channel.")] = None,
) -> None:
    """Remove the documents of this name, and print how many."""
    with started() as settings:
        asyncio.run(_remove(settings, name, server, room))


def _read(paths: Sequence[Path]) -> "list[Manuscript]":
    """All of them before any is kept, so that a mistyped path changes nothing."""
    from bot.knowledge.reading import Unreadable, read_path

    found: dict[str, Manuscript] = {}
    for path in paths:
        if not path.exists():
            raise ConfigError(f"There is no file or folder at {path}.")
        try:
            read = read_path(path)
        except Unreadable as error:
            raise ConfigError(str(error)) from None
        except OSError as error:
            raise ConfigError(f"{error.filename or path} cannot be read: {error.strerror}.") from None
        for line in read.left_out:
            typer.echo(line, err=True)
        for one in read.manuscripts:
            if found.setdefault(one.name, one) != one:
                raise ConfigError(f"Two documents are called {one.name}. Rename one, or add a folder that holds both.")
    return list(found.values())


@asynccontextmanager
async def _shelf(settings: Settings, *, embeds: bool = False) -> "AsyncIterator[Shelf]":
    from bot.cli.stored import open_records
    from bot.knowledge.shelf import Shelf
    from bot.memory import Search

    async with open_records(settings) as (records, embedder):
        if embeds:
            await embedder.load()
        yield Shelf(records, Search(records, embedder))


async def _add(settings: Settings, manuscripts: "list[Manuscript]", room: Room, personas: Sequence[str]) -> None:
    from bot.cli.stored import note_room
    from bot.knowledge.kinds import Document
    from bot.knowledge.shelf import NotKept

    async with _shelf(settings, embeds=True) as shelf:
        await note_room(settings, shelf.records.database, room)
        with progress_bar("Adding", sum(len(one.sections) for one in manuscripts)) as advance:
            for done, one in enumerate(manuscripts):
                document = Document(server=room.server, room=room.id, at=time.time(), text=one.name, personas=personas)
                try:
                    await shelf.put(document, one.sections, advance)
                except NotKept as error:
                    raise ConfigError(f"{error} Added before that: {done}.") from None
    typer.echo(len(manuscripts))


async def _list(settings: Settings, server: str) -> None:
    async with _shelf(settings) as shelf:
        for one in (documents := await shelf.documents(server)):
            audience = f"channel {one.room}" if one.room else "the whole server"
            known_by = f", for {', '.join(one.personas)}" if one.personas else ""
            typer.echo(f"{one.name}  (passages: {await shelf.size_of(one)}; {audience}{known_by})")
    if not documents:
        typer.echo("There are no documents.", err=True)


async def _remove(settings: Settings, name: str, server: str, room: str | None) -> None:
    async with _shelf(settings) as shelf:
        found = [one for one in await shelf.documents(server) if one.name == name and room in (None, one.room)]
        if not found:
            raise ConfigError(f"There is no document called {name!r} there. `hearthside knowledge list` names them.")
        for one in found:
            await shelf.remove(one)
    typer.echo(len(found))


async def _search(settings: Settings, server: str, persona: str, limit: int, *, as_json: bool) -> None:
    from bot.knowledge.finding.finder import Finder, Query
    from bot.memory import Reach

    async with _shelf(settings, embeds=True) as shelf:
        finder, reach = Finder(shelf), Reach(server=server, persona=persona, rooms=None)
        if shelf.search:
            await shelf.search.catch_up()
        for number, line in enumerate(sys.stdin, 1):
            finding = await finder.find(_query(number, line) if as_json else Query(line.strip()), reach, limit)
            typer.echo(_as_json(finding) if as_json else _show(finding))


def _query(number: int, line: str) -> "Query":
    from bot.knowledge.answering.asking import EXCHANGE
    from bot.knowledge.finding.finder import Query

    try:
        asked = json.loads(line.strip() or '{"question": ""}')
        question, earlier = asked["question"], [one["text"] for one in asked.get("history") or ()]
        if all(isinstance(one, str) for one in (question, *earlier)):
            return Query(question, earlier[-EXCHANGE:])
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise ConfigError(f"Line {number} should look like {QUESTION}.")


def _as_json(finding: "Finding") -> str:
    names = dict.fromkeys(one.document.name for one in finding.passages)
    return json.dumps({"documents": list(names), "confidence": finding.confidence})


def _show(finding: "Finding") -> str:
    lines = []
    for excerpt, document, confidence in finding.passages:
        place = " > ".join([document.name, *excerpt.above, *([f"page {excerpt.page}"] if excerpt.page else [])])
        lines.append(f"{confidence:.2f}  {place}\n      {' '.join(excerpt.text.split())}")
    return "\n".join(lines or ["Nothing found."]) + "\n"

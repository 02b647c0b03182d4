"""The operator's way into a persona's memories. Neither command needs a chat model or a key."""

import asyncio
import json
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.progress import progress_bar
from bot.cli.startup import started
from bot.errors import ConfigError
from bot.events import TERMINAL, Room
from bot.settings import Settings

if TYPE_CHECKING:
    from bot.files.chatlogs import ChatLog


memory = typer.Typer(help="Fill and search a persona's memory.", no_args_is_help=True)

PersonaName = Annotated[str, typer.Option("--persona", help="Whose memory.")]


@memory.command("import")
def import_log(
    log: Annotated[Path, typer.Argument(help="JSON Lines of id, ts, author and text, or DiscordChatExporter JSON.")],
    name: PersonaName,
    server: Annotated[
        str | None, typer.Option(help="A server's id. By default an export's own, else the terminal.")
    ] = None,
    room: Annotated[
        str | None, typer.Option(help="A channel's id. By default an export's own, else the whole server.")
    ] = None,
) -> None:
    """Have a persona remember a chat log, and print how many messages were new."""
    with started() as settings:
        from bot.files.chatlogs import read_log
        from bot.store import WHOLE_SERVER

        persona = persona_id(settings, name)
        place = Room(id=WHOLE_SERVER, server=TERMINAL)
        chat = read_log(log, place)
        place = chat.events[0].room if chat.events else place
        place = replace(place, server=server or place.server)
        asyncio.run(_import(settings, chat, persona, Room(id=room, server=place.server) if room else place))


@memory.command()
def search(
    name: PersonaName,
    server: Annotated[str, typer.Option(help="A server's id. All of its channels are searched.")] = TERMINAL,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many memories for each query.")] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="For each query, an array of the messages' ids.")] = False,
) -> None:
    """For each line of standard input, list the nearest memories, best first."""
    with started() as settings:
        asyncio.run(_search(settings, persona_id(settings, name), server, limit, as_json=as_json))


def persona_id(settings: Settings, name: str) -> str:
    from bot.personas import load_library

    personas = load_library(settings).personas
    for persona in personas:
        if persona.is_called(name):
            return persona.id
    raise ConfigError(f"There is no persona called {name!r}. The cast is {', '.join(one.name for one in personas)}.")


async def _import(settings: Settings, chat: "ChatLog", persona: str, room: Room) -> None:
    from bot.cli.stored import note_room, open_records
    from bot.memory import Search
    from bot.memory.importing import remember_log
    from bot.scenes import Access, Admission
    from bot.store import Choices

    async with open_records(settings) as (records, embedder):
        access = Access(settings, database := records.database)
        await access.load()
        await note_room(settings, database, room)
        kept, refused = await remember_log(chat, persona, room, records, Admission(database, Choices(database), access))
        typer.echo(kept)
        if refused:
            typer.echo(
                f"Left out: {refused} by bots or by people who opted out, out of character, or erased.", err=True
            )
        await embedder.load()
        if embedder.is_ready:
            vectors = Search(records, embedder).vectors
            with progress_bar("Embedding", await vectors.count_missing()) as advance:
                await vectors.fill(advance)


async def _search(settings: Settings, persona: str, server: str, limit: int, *, as_json: bool) -> None:
    from bot.cli.stored import open_records
    from bot.memory import Reach, Search, recollection

    async with open_records(settings) as (records, embedder):
        index, reach = Search(records, embedder), Reach(server=server, persona=persona, rooms=None)
        await embedder.load()
        await index.catch_up()
        for query in sys.stdin:
            found = await index.find(query, reach, limit=limit, now=time.time(), loosely=True) if query.strip() else []
            if as_json:
                ids = dict.fromkeys(one.details.get("id", one.details["event"]) for one in found)
                typer.echo(json.dumps([one for one in ids if one is not None]))
            else:
                typer.echo("\n".join(map(recollection, found)) + "\n" if found else "Nothing found.\n")

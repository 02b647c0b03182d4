"""The operator's view of recent answered turns."""

import asyncio
import json
from datetime import UTC, datetime
from textwrap import indent
from typing import Annotated

import typer

from bot.cli.startup import started
from bot.settings import Settings


def decisions(
    limit: Annotated[int, typer.Option(min=1, help="How many to list.")] = 20,
    server: Annotated[str | None, typer.Option(help="Only those of the server with this id.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line, with the reply.")] = False,
) -> None:
    """List why personas spoke, oldest first. Silences are not stored: ask /why in the channel."""
    with started() as settings:
        asyncio.run(_list(settings, limit, server, as_json=as_json))


async def _list(settings: Settings, limit: int, server: str | None, *, as_json: bool) -> None:
    from bot.controls import explain_trace
    from bot.scenes import Journal, Trace
    from bot.store import Choices, Records, open_database

    async with open_database(settings.database_address, settings.data_dir) as database:
        records = await Journal(Records(database), Choices(database)).decisions(limit, server)
    for record in reversed(records):
        if as_json:
            typer.echo(json.dumps(record.columns()))
        else:
            when = datetime.fromtimestamp(record.at, UTC)
            typer.echo(f"{when:%Y-%m-%d %H:%M:%S} UTC, server {record.server}, channel {record.room}")
            typer.echo(indent(explain_trace(Trace.from_json(record.details), {}), "  "))
    if not records:
        typer.echo("No persona has answered anything yet.", err=True)

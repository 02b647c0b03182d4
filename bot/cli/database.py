"""Backing the database up, and moving it to PostgreSQL."""

import asyncio
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.startup import started
from bot.errors import ConfigError
from bot.settings import Settings

db = typer.Typer(help="Back the database up, or move it to PostgreSQL.", no_args_is_help=True)


@db.command()
def backup(
    file: Annotated[
        Path | None, typer.Argument(help="Where to write the copy. By default, a dated file in DATA_DIR.")
    ] = None,
) -> None:
    """Copy the SQLite database to a new file. It is safe while the bot runs."""
    from bot.store.copying import back_up

    with started() as settings:
        source = _sqlite_file(settings, "Back it up with: pg_dump --format=custom --file=FILE URL")
        file = file or settings.data_dir / f"backup-{datetime.now(UTC):%Y%m%d-%H%M%S}.db"
        back_up(source, file)
        typer.echo(f"Backed up to {file}.\n{_about_the_key(settings)}")


@db.command()
def copy(url: Annotated[str, typer.Argument(help="postgresql://user:password@host/name")]) -> None:
    """Copy the SQLite database into an empty PostgreSQL one, all or nothing. Stop the bot first."""
    with started() as settings:
        _sqlite_file(settings, "Leave DATABASE_URL empty until the copy is made.")
        counts = asyncio.run(_copy(settings, url))
        typer.echo("\n".join(f"{count:>9} {table}" for table, count in counts.items()))
        typer.echo(f"Copied. Set DATABASE_URL to that address, and start the bot.\n{_about_the_key(settings)}")


async def _copy(settings: Settings, url: str) -> dict[str, int]:
    from bot.store import open_database
    from bot.store.copying import copy_all

    if not url.startswith("postgres"):
        raise ConfigError("The address should look like postgresql://user:password@host/name.")
    async with (
        open_database(settings.database_address, settings.data_dir) as sqlite,
        open_database(url, settings.data_dir) as postgres,
    ):
        return await copy_all(sqlite, postgres)


def _sqlite_file(settings: Settings, remedy: str) -> Path:
    from bot.store.engines import locate

    address = locate(settings.database_address, settings.data_dir)
    if address.drivername != "sqlite":
        raise ConfigError(f"DATABASE_URL names a PostgreSQL database. {remedy}")
    if not (file := Path(address.database or "")).is_file():
        raise ConfigError(f"There is no database at {file}. Check DATA_DIR and DATABASE_URL.")
    return file


def _about_the_key(settings: Settings) -> str:
    key = "SECRET_KEY" if settings.secret_key else settings.data_dir / "secret.key"
    return f"{key} is not in it. Keep that too, apart: members' secrets cannot be read without it."

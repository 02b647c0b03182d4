"""What every command does first: read the settings, set up logs, and turn a ConfigError into a plain message."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer
from pydantic import SecretStr

from bot.errors import ConfigError
from bot.operations.logs import configure_logs
from bot.settings import Settings, load_settings


def accept_any_text() -> None:
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):  # a pipe in an old locale must not choke on an emoji
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def keys_in(settings: Settings) -> list[str]:
    return [value.get_secret_value() for _, value in settings if isinstance(value, SecretStr)]


@contextmanager
def started(*, quiet: bool = True) -> Iterator[Settings]:
    """A quiet command logs only warnings, unless LOG_LEVEL is set."""
    accept_any_text()
    try:
        settings = load_settings()
        configure_logs(
            "warning" if quiet and "log_level" not in settings.model_fields_set else settings.log_level,
            as_json=settings.log_format == "json",
            with_text=settings.log_text,
            keys=keys_in(settings),
        )
        yield settings
    except ConfigError as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from None

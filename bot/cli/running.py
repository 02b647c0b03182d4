"""The commands that bring the cast to life."""

import asyncio
import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer

from bot.cli.startup import started
from bot.errors import ConfigError

GETTING_ON_DISCORD = (
    "To get onto Discord, make a bot at https://discord.com/developers/applications with Message Content Intent on.\n"
    "Put its token in .env as DISCORD_TOKEN and run `hearthside` again for the invite link. `hearthside init` helps."
)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"hearthside {version('hearthside')}")
        raise typer.Exit


def default(
    context: typer.Context,
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Give a Discord server a cast of characters.

    With no command: Discord where there is a DISCORD_TOKEN, else the terminal.
    """
    if context.invoked_subcommand:
        return
    with started() as settings:
        has_token = settings.discord_token is not None
    if has_token:
        run()
    else:
        typer.echo(GETTING_ON_DISCORD, err=True)
        chat()


def run(
    front_end: Annotated[str, typer.Option(help="discord, terminal, or an extension's, as NAME.KEY.")] = "discord",
) -> None:
    """Join Discord, and log the invite link."""
    with started(quiet=False) as settings, suppress(KeyboardInterrupt):
        signal.signal(
            signal.SIGTERM, lambda *_: sys.exit(0)
        )  # until the front end takes over, there is nothing to finish
        if front_end == "discord" and not settings.discord_token:
            raise ConfigError(f"DISCORD_TOKEN is empty.\n{GETTING_ON_DISCORD}")
        from bot.store.locking import running_alone

        with running_alone(settings):
            from bot.app import load_config
            from bot.cli.front_ends import find_front_end

            asyncio.run(find_front_end(front_end)(load_config(settings)))


def chat(
    name: Annotated[str, typer.Option("--as", help="The name that the cast knows you by.")] = "Guest",
    room: Annotated[bool, typer.Option("--room", help="Be several people in a channel: type `name: text`.")] = False,
) -> None:
    """Talk to the cast in this terminal. Piped lines are answered one by one."""
    with started() as settings, suppress(KeyboardInterrupt):
        from bot.app import load_config
        from bot.cli.terminal import converse

        asyncio.run(converse(load_config(settings), name, is_shared=room))


def web(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="The port. By default 4327, or any free one if that is taken.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
) -> None:
    """Talk to the cast in your browser, and see why each spoke. It needs no Discord and no key."""
    with started() as settings, suppress(KeyboardInterrupt):
        from bot.app import load_config
        from bot.cli.web import play

        asyncio.run(play(load_config(settings), port, opens_browser=not no_browser))

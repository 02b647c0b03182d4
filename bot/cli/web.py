"""The terminal's side of the playground: it hands out links, and waits to be stopped."""

import asyncio
import os
import signal
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress

import typer

from bot.app import Config
from bot.cli.signals import cancel_on_sigterm
from bot.dashboard.door import LINK_MINUTES
from bot.dashboard.playground.opening import open_playground
from bot.dashboard.words import WORDS


async def play(config: Config, port: int | None, *, opens_browser: bool) -> None:
    with suppress(asyncio.CancelledError):
        cancel_on_sigterm()
        async with open_playground(config, port) as playground:

            async def print_link() -> None:
                typer.echo(WORDS.say("playground.link", url=await playground.link(), minutes=LINK_MINUTES))

            await print_link()
            if opens_browser and _has_screen():  # with a link of its own, so that the printed one still works
                threading.Thread(target=webbrowser.open, args=[await playground.link()], daemon=True).start()
            _on_enter(lambda: playground.hearth.scheduler.soon(print_link()))
            await playground.wake()
            await asyncio.Event().wait()


def _has_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def _on_enter(then: Callable[[], object]) -> None:
    loop = asyncio.get_running_loop()

    def read() -> None:
        with suppress(OSError, RuntimeError):  # there is nothing to read from, or the loop has closed
            while typed := os.read(sys.stdin.fileno(), 4096):  # unbuffered, so that it holds no lock at the exit
                if b"\n" in typed:
                    loop.call_soon_threadsafe(then)

    if sys.platform != "win32":
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # or reading would suspend a job in the background
    if sys.stdin:
        threading.Thread(target=read, daemon=True).start()

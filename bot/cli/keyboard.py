"""Reading lines: with editing and history at a terminal, and plainly from a pipe."""

import asyncio
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress

ReadLine = Callable[[str], Awaitable[str | None]]
"""From a prompt to the next line, or None at the end."""


def line_reader() -> ReadLine:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return _read_plainly
    from prompt_toolkit import PromptSession  # a pipe need not wait for the import
    from prompt_toolkit.patch_stdout import patch_stdout

    session: PromptSession[str] = PromptSession()

    async def read(prompt: str) -> str | None:
        # A reminder that comes due is printed above the line that is being typed.
        with suppress(EOFError, KeyboardInterrupt), patch_stdout(raw=True):
            return (await session.prompt_async(prompt, handle_sigint=False, set_exception_handler=False)).strip()
        return None

    return read


async def _read_plainly(prompt: str) -> str | None:
    """A pool's thread would hold up the exit until somebody pressed Enter."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str | None] = asyncio.Queue()

    def read() -> None:
        try:
            line = input(prompt if sys.stdin.isatty() else "").removeprefix("\ufeff").strip()
        except EOFError:
            line = None
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(lines.put_nowait, line)

    threading.Thread(target=read, daemon=True).start()
    return await lines.get()

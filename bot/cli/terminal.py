"""The terminal front end: the same engine, with one person in one room."""

import asyncio
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

from bot.app import Config, open_hearth
from bot.cli.terminal_venue import ROOM, TerminalVenue
from bot.controls import Caller, Controls, RefusalError, Result, refusal_of
from bot.events import Attachment, Author, Event
from bot.personas.reloading import reloading
from bot.wording import say


async def converse(config: Config, name: str) -> None:
    venue = TerminalVenue(config.settings.data_dir / "files")
    author = Author(id=f"terminal:{name.casefold()}", name=name, is_manager=True)
    if config.models.is_embedded:
        venue.hint(say("common.embedded_model"))
    with suppress(asyncio.CancelledError):
        _cancel_on_sigterm()
        async with open_hearth(config, venue) as hearth, reloading(config.settings, hearth.casts):
            await hearth.gateway.prepare()  # in the open, so that a download shows its progress before the prompt
            await hearth.start()
            venue.hint(say("common.terminal_greeting", names=[persona.name for persona in hearth.casts.at(ROOM)]))
            while (line := await _read_line(f"{name}: ")) is not None and line != "/quit":
                if line.startswith("/") and not line.startswith("//"):
                    venue.tell(await _command(hearth.controls, Caller(author=author, room=ROOM), line))
                elif line:
                    now = hearth.scheduler.clock.now()
                    await hearth.engine.hear(Event(id=venue.new_id(), room=ROOM, author=author, at=now, text=line))
                await hearth.idle()


async def _command(controls: Controls, caller: Caller, line: str) -> Result:
    try:
        command, texts = controls.parse(line)
        files = {one.name for one in command.parameters if one.type is Attachment}
        values = {name: _attached(text) if name in files else text for name, text in texts.items()}
    except RefusalError as refusal:
        return refusal_of(refusal)
    return await controls.execute(caller, command.path, values)


def _attached(typed: str) -> Attachment:
    if not (path := Path(typed).expanduser()).is_file():
        raise RefusalError.because("common.no_such_file", path=str(path))
    return Attachment(name=path.name, media_type="", size=path.stat().st_size, url=str(path))


def _cancel_on_sigterm() -> None:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    if task and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(task.cancel))


async def _read_line(prompt: str) -> str | None:
    """The next line, or None at the end. A pool's thread would hold up the exit until somebody pressed Enter."""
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

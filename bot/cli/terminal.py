"""The terminal front end: the same engine, in private or in a room of several people."""

import asyncio
import re
from contextlib import suppress
from pathlib import Path

from bot.app import Config, open_hearth
from bot.cli.keyboard import line_reader
from bot.cli.signals import cancel_on_sigterm
from bot.cli.small_print import SmallPrint
from bot.cli.terminal_venue import ROOM, SHARED_ROOM, TerminalVenue
from bot.controls import Caller, Controls, RefusalError, Result, refusal_of
from bot.events import Attachment, Author, Event
from bot.personas.reloading import reloading
from bot.wording import say

_SPEAKER = re.compile(r"([^\W\d]\w{0,31}):(?:\s+|(?=[^\W\d])|$)(.*)", re.DOTALL)


async def converse(config: Config, name: str, *, is_shared: bool = False) -> None:
    """In a shared room `name` is the manager, and a line that opens with another name is that member's."""
    venue = TerminalVenue(config.settings.data_dir / "files")
    room, author = SHARED_ROOM if is_shared else ROOM, _person(name, name)
    if config.models.is_embedded:
        venue.hint(say("common.embedded_model"))
    with suppress(asyncio.CancelledError):
        cancel_on_sigterm()
        async with open_hearth(config, venue) as hearth, reloading(config.settings, hearth.casts):
            await hearth.gateway.prepare()  # in the open, so that a download shows its progress before the prompt
            if config.models.is_cautious:  # the reflex routes, so the first line needs it
                await hearth.memory.search.embedder.load()
            await hearth.start()
            venue.hint(say("common.terminal_greeting", names=[persona.name for persona in hearth.casts.at(room)]))
            if is_shared:
                venue.hint(say("common.terminal_room", name=name))
            read_line = line_reader()
            small_print = SmallPrint(hearth.notifier, hearth.casts, is_cautious=config.models.is_cautious)
            while (line := await read_line(f"{author.name}: ")) is not None:
                named = _SPEAKER.fullmatch(line) if is_shared else None
                if named and not any(persona.is_called(named[1]) for persona in hearth.casts.at(room)):
                    author, line = _person(named[1], name), named[2]
                if line in ("/quit", "/exit"):
                    break
                if line.startswith("/") and not line.startswith("//"):
                    caller = Caller(author=author, room=room, progress=venue.progress)
                    venue.tell(await _command(hearth.controls, caller, venue.buttons.get(line, line)))
                    await hearth.idle()
                elif line:
                    event = Event(
                        id=venue.new_id(), room=room, author=author, at=hearth.scheduler.clock.now(), text=line
                    )
                    small_print.watch(event)
                    await hearth.engine.hear(event)
                    await hearth.idle()
                    venue.hint(small_print.under(event))


def _person(name: str, manager: str) -> Author:
    return Author(id=f"terminal:{name.casefold()}", name=name, is_manager=name.casefold() == manager.casefold())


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

"""The terminal as a venue: a private room and a shared one, printed line by line."""

import asyncio
import re
import sys
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, nullcontext
from itertools import count
from pathlib import Path

from rich.console import Console
from rich.text import Text

from bot.audience import PRIVATE
from bot.controls import Result, render
from bot.events import TERMINAL, Attachment, Event, Room
from bot.venue import Button, File, Post, VenueError
from bot.wording import say

ROOM = Room(id="terminal", server=TERMINAL, name="terminal", audience=PRIVATE, is_dm=True)
SHARED_ROOM = Room(id="terminal-room", server=TERMINAL, name="fireside")
SECONDS_BETWEEN_PROGRESS = 2

_CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")  # the bot's own notes are worded for Discord
_MENTION = re.compile(r"<@terminal:([^<>\n]+)>")


class TerminalVenue:
    max_length = sys.maxsize
    seconds_between_edits = 0.0

    def __init__(self, files_dir: Path) -> None:
        self._files_dir = files_dir
        # A pipe gets whole lines.
        self._out = Console(highlight=False, soft_wrap=not sys.stdout.isatty())
        self._aside = Console(highlight=False, soft_wrap=not sys.stderr.isatty(), stderr=True)
        self.buttons: dict[str, str] = {}  # from what is typed to press one, such as "/1", to its command
        self._ids = count(time.time_ns() // 1000)  # so that no two runs share an id
        self._next_progress_at = 0.0

    def new_id(self) -> str:
        return str(next(self._ids))

    def tell(self, result: Result) -> None:
        answer = render(result, markdown=False)
        self._out.print(Text(_CONTROL_CODES.sub("", _with_names(answer.text))))
        self._hand_over(answer.files, answer.buttons)

    def hint(self, text: str) -> None:
        """Say something that is no part of the conversation, where a pipe will not pick it up."""
        if text:
            self._aside.print(Text(_CONTROL_CODES.sub("", text), style="dim"))

    def progress(self, text: str) -> None:
        if time.monotonic() >= self._next_progress_at:
            self._next_progress_at = time.monotonic() + SECONDS_BETWEEN_PROGRESS
            self.hint(text)

    def serves(self, server: str) -> bool:
        return server == TERMINAL

    def room(self, room_id: str) -> Room | None:
        return next((room for room in (ROOM, SHARED_ROOM) if room.id == room_id), None)

    @asynccontextmanager
    async def typing(self, room: Room) -> AsyncIterator[None]:
        with self._out.status("") if self._out.is_terminal else nullcontext():
            yield

    async def post(self, room: Room, post: Post) -> str:
        if post.face:
            self._out.print(Text.assemble((f"{post.face.name}: ", "bold cyan"), _CONTROL_CODES.sub("", post.text)))
        else:
            self.hint(_BOLD.sub(r"\1", _with_names(post.text)))
        if post.footnote:
            self.hint(post.footnote)
        self._hand_over(post.files, post.buttons)
        return self.new_id()

    async def edit(self, room: Room, post_id: str, post: Post) -> None:
        await self.post(room, post)

    async def delete(self, room: Room, post_id: str) -> None:
        """What is printed stays printed."""

    async def react(self, room: Room, event_id: str, emoji: str) -> None:
        self.hint(emoji)

    async def history(self, room: Room, *, limit: int, before: str | None = None) -> list[Event]:
        return []

    async def read(self, attachment: Attachment) -> bytes:
        try:
            return await asyncio.to_thread(Path(attachment.url).read_bytes)
        except OSError as error:
            raise VenueError(str(error)) from None

    async def dm(self, account: str, post: Post) -> None:
        await self.post(ROOM, post)

    def _hand_over(self, files: Iterable[File], buttons: Iterable[Button]) -> None:
        for file in files:
            self._files_dir.mkdir(exist_ok=True)
            (path := self._files_dir / f"{self.new_id()}-{Path(file.name).name}").write_bytes(file.data)
            self.hint(say("common.saved_as", path=path))
        for button in buttons:
            known = (key for key, command in self.buttons.items() if command == button.command)
            self.buttons[key := next(known, f"/{len(self.buttons) + 1}")] = button.command
            self.hint(say("common.terminal_button", label=button.label, key=key))


def _with_names(text: str) -> str:
    """Mentions of people and channels, as Discord would show them."""
    for room in (ROOM, SHARED_ROOM):
        text = text.replace(f"<#{room.id}>", f"#{room.name}")
    return _MENTION.sub(r"@\1", text)

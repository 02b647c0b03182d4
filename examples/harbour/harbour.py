"""An example extension. docs/extending.md explains its parts."""

import asyncio
import sys
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Annotated, Literal
from uuid import uuid4

from bot import api

Port = Literal["island", "mainland"]
SAILINGS = {"island": ["07:15", "12:40", "18:05"], "mainland": ["09:30", "21:00"]}


async def sailings(use: api.Use, port: Port) -> str:
    """When the ferries leave for a port."""
    use.cite("the harbour timetable")
    return ", ".join(SAILINGS[port])


def ahoy(cue: api.Cue, persona: api.Persona) -> api.Opinion | None:
    return api.Opinion(api.Verdict.SPEAK, "somebody hailed") if "ahoy" in cue.event.text.casefold() else None


async def notice_board(turn: api.Turn, persona: api.Persona, tokens: int) -> str:
    return "The notice board says that the night ferry is cancelled."


class Commands:
    @api.command("ferry")
    async def ferry(self, caller: api.Caller, port: Annotated[Port, api.Option("Where to")]) -> api.Answer:
        """When the ferries leave."""
        return api.Answer(f"To the {port}: {', '.join(SAILINGS[port])}.")


class Parrot:
    """A provider whose models repeat the last line that they hear."""

    async def complete(self, model: api.Model, request: api.Request, on_text: api.OnText | None) -> api.Completion:
        if request.form:
            raise api.ModelError("a parrot cannot judge")
        words = request.messages[-1].text.splitlines()[-1].partition(": ")[2]
        return api.Completion(api.Message("assistant", f"Squawk! {words}"), api.Usage())

    async def prepare(self, model: api.Model) -> None: ...
    async def ping(self, model: api.Model) -> None: ...
    async def close(self) -> None: ...


QUAY = api.Room(id="quay", server="harbour", name="quay")


class Quay:
    """A venue of one room, which prints what is posted."""

    max_length, seconds_between_edits = 2000, 0.0

    async def post(self, room: api.Room, post: api.Post) -> str:
        sys.stdout.write(f"<{post.face.name if post.face else 'harbour'}> {post.text}\n")
        return uuid4().hex

    def serves(self, server: str) -> bool:
        return server == QUAY.server

    def room(self, room_id: str) -> api.Room | None:
        return QUAY if room_id == QUAY.id else None

    def typing(self, room: api.Room) -> AbstractAsyncContextManager[object]:
        return nullcontext()

    async def history(self, room: api.Room, *, limit: int, before: str | None = None) -> list[api.Event]:
        return []

    async def read(self, attachment: api.Attachment) -> bytes:
        raise api.VenueError("nothing can be attached on the quay")

    async def edit(self, room: api.Room, post_id: str, post: api.Post) -> None: ...
    async def delete(self, room: api.Room, post_id: str) -> None: ...
    async def react(self, room: api.Room, event_id: str, emoji: str) -> None: ...
    async def dm(self, account: str, post: api.Post) -> None: ...


async def quay(config: api.Config) -> None:
    """A front end that reads `name: words` from standard input."""
    async with api.open_hearth(config, Quay()) as hearth:
        await hearth.start()
        for line in await asyncio.to_thread(sys.stdin.readlines):
            name, _, text = line.strip().partition(": ")
            author, now = api.Author(id=f"quay:{name}", name=name), hearth.scheduler.clock.now()
            await hearth.engine.hear(api.Event(id=uuid4().hex, room=QUAY, author=author, at=now, text=text))
            await hearth.idle()


extension = api.Extension(
    name="harbour",
    tools=[api.tool(sailings)],
    adapters={"ahoy": ahoy},
    context=[notice_board],
    commands=[Commands()],
    providers={"parrot": Parrot()},
    front_ends={"quay": quay},
)

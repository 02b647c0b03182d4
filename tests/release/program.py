"""A program written against 0.1.0: a front end, a provider, a tool and an adapter. It must run unchanged."""
# ruff: noqa: T201

import asyncio
import json
import os
from contextlib import nullcontext
from pathlib import Path

from bot.logs import configure_logs

from bot.app import load_config, open_hearth
from bot.attention.adapters import ADAPTERS, Cue, Opinion
from bot.controls import Caller
from bot.events import Author, Event, Room
from bot.llm import Completion, Message, ToolCall, Usage
from bot.scenes import Verdict
from bot.settings import load_settings
from bot.tools import Use, tool

ROOM, ANA = Room(id="deck", server="ship", name="deck"), Author(id="1", name="ana", is_manager=True)


class Deck:
    max_length, seconds_between_edits, count = 2000, 0.0, 0

    def serves(self, server):
        return True

    def room(self, room_id):
        return ROOM

    def typing(self, room):
        return nullcontext()

    async def edit(self, room, post_id, post): ...
    async def delete(self, room, post_id): ...
    async def react(self, room, event_id, emoji): ...
    async def history(self, room, *, limit, before=None):
        return []

    async def read(self, attachment):
        return b""

    async def dm(self, account, post): ...

    async def post(self, room, post):
        print(post.face and post.face.name, post.text)
        self.count += 1
        return f"post{self.count}"


class Scripted:
    async def prepare(self, model): ...
    async def ping(self, model): ...
    async def close(self): ...

    async def complete(self, model, request, on_text):
        results = [result.text for message in request.messages for result in message.tool_results]
        if request.form:
            verdicts = {
                "complexity": "COMPLEX_LOW",
                "intents": [],
                "has_request": False,
                "confidence": "high",
                "facts": [],
            }
            message = Message(
                "assistant", json.dumps({k: v for k, v in verdicts.items() if k in request.form.model_fields})
            )
        elif request.tools and not results:
            message = Message("assistant", tool_calls=(ToolCall("1", "tide", '{"port": "Hull"}'),))
        else:
            message = Message("assistant", results[-1] if results else "Aye.")
        return Completion(message, Usage(10, 10))


async def tide(use: Use, port: str) -> str:
    """When the tide turns."""
    return f"{use.persona.name} tells {use.event.author.name} that it turns at six in {port}."


def bell(cue: Cue, persona) -> Opinion | None:
    return Opinion(Verdict.SPEAK, "the bell rang") if cue.event.kind == "bell" else None


async def main() -> None:
    settings = load_settings()
    configure_logs("error")
    ADAPTERS["rules"] = bell
    async with open_hearth(load_config(settings), Deck(), providers={"openai": Scripted()}) as hearth:
        hearth.toolbox.add([tool(tide)])
        await hearth.gateway.prepare()
        await hearth.start()
        for number, (kind, text) in enumerate([("message", "Rook, when does the tide turn?"), ("bell", "eight bells")]):
            now = hearth.scheduler.clock.now()
            await hearth.engine.hear(Event(id=str(number), room=ROOM, author=ANA, at=now, text=text, kind=kind))
            await hearth.idle()
        await hearth.engine.deleted(ROOM.id, ["0"])
        values = {"persona": "Rook", "name": "rhyme", "description": "Speaks in couplets."}
        await hearth.controls.run(Caller(author=ANA, room=ROOM), "trait set", values)
        print(
            "rhyme"
            in (await hearth.controls.run(Caller(author=ANA, room=ROOM), "trait list", {"persona": "Rook"})).text
        )


Path("personas").mkdir()
Path("personas/rook.yaml").write_text("name: Rook\ndescription: An innkeeper.\ntools: [tide]\n")
os.environ |= {"CHAT_MODEL": "openai:scripted", "OPENAI_BASE_URL": "http://127.0.0.1:9/v1", "EMBEDDING_MODEL": "none"}
asyncio.run(main())

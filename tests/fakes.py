"""The two edges that tests replace: the model and the venue."""

import asyncio
import json
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import count

from bot.controls import Caller
from bot.events import Author, Event
from bot.llm import Completion, Message, Request, ToolCall, Usage

NOON = 1_780_315_200.0  # Monday 1 June 2026, 12:00 UTC
REPLY = "The sky is clear tonight."


@dataclass
class Call:
    model: str
    request: Request

    @property
    def kind(self):
        """The first telling field of a structured answer, or "reply"."""
        fields = self.request.form.model_fields if self.request.form else ["reply"]
        return next(name for name in fields if name not in ("reasoning", "flags", "kind", "is_goodbye"))

    @property
    def prompt(self):
        messages = self.request.messages
        texts = (text for one in messages for text in (one.text, *(result.text for result in one.tool_results)))
        return "\n".join([self.request.system, self.request.context, *texts])


def use_tool(name, **arguments):
    return Message("assistant", tool_calls=(ToolCall(f"call-{name}", name, json.dumps(arguments)),))


class FakeModel:
    """Answers each kind of call from `script`: a value, an exception to raise, or a function of the call."""

    def __init__(self):
        self.calls = []
        self.script = {
            "reply": REPLY,
            **{
                verdict: {verdict: True, "reasoning": "Fine."}
                for verdict in ("is_ethical", "is_plausible", "fits_domain")
            },
            "action": {"action": "speak"},
            "thought": lambda call: {"thought": f"Quiet night number {len(self.calls)}."},
            "coping": {"impacts": dict.fromkeys(("tension", "energy", "warmth", "contentment"), "same")},
            "facts": {"facts": []},
            "summary": {"summary": "Time passed."},
            "what_happened": {"what_happened": "Time passed."},
            "story_so_far": {"story_so_far": "Much time passed."},
            "recap": {"recap": "You set out."},
            "complexity": {"complexity": "SIMPLE"},
            "has_request": {"has_request": False, "confidence": "high"},
            "speaker": {"speaker": None, "confidence": "high", "reason": "Nobody was asked."},
        }
        self._holds = {}

    def asked(self, kind):
        return [call for call in self.calls if call.kind == kind]

    @property
    def last_prompt(self):
        return self.asked("reply")[-1].prompt

    def classify(self, level, *intents):
        self.script["complexity"] = {"complexity": level, "intents": intents}

    def choose(self, name):
        self.script["speaker"] = {"speaker": name, "confidence": "high", "reason": "It is their subject."}

    def hold(self, kind):
        """Calls of this kind wait until the returned event is set."""
        self._holds[kind] = asyncio.Event()
        return self._holds[kind]

    async def complete(self, model, request, on_text):
        self.calls.append(call := Call(str(model), request))
        if call.kind in self._holds:
            await self._holds[call.kind].wait()
        answer = self.script[call.kind]
        answer = answer(call) if callable(answer) else answer
        if isinstance(answer, Exception):
            raise answer
        if not isinstance(answer, Message):
            answer = Message("assistant", answer if isinstance(answer, str) else json.dumps(answer))
        if on_text and answer.text:
            on_text(answer.text)
        return Completion(answer, Usage(len(call.prompt) // 4, len(answer.text) // 4))

    async def prepare(self, model):
        pass

    async def ping(self, model):
        if isinstance(fault := self.script.get("ping"), Exception):
            raise fault

    async def close(self):
        pass


@dataclass
class FakeMember:
    author: Author
    known: list  # the rooms of their server

    def rooms(self):
        return [room for room in self.known if self.caller_in(room.id)]

    def caller_in(self, room_id):
        room, author = next((room for room in self.known if room.id == room_id), None), self.author
        if not room or not room.audience.admits({author.id, *author.roles}):
            return None
        return Caller(
            author=author, room=room, may_moderate=author.is_moderator, may_moderate_server=author.is_moderator
        )


class FakeVenue:
    """Keeps each room's events as Discord would: our own posts come back as a bot's."""

    max_length = 1900
    seconds_between_edits = 1.2

    def __init__(self, clock):
        self.clock = clock
        self.rooms = {}
        self.events = []
        self.posts = {}  # those still standing, by id
        self.files = {}  # by attachment URL
        self.reactions = []
        self.dms = []
        self.members = {}  # authors, by server and account
        self.failure = None
        self._ids = count(1000)

    def new_id(self):
        return str(next(self._ids))

    def serves(self, server):
        return True

    def room(self, room_id):
        return self.rooms.get(room_id)

    async def member(self, server, account, *, max_age=0):
        author = self.members.get((server, account))
        return author and FakeMember(author, [room for room in self.rooms.values() if room.server == server])

    def typing(self, room):
        return nullcontext()

    async def post(self, room, post):
        if self.failure:
            raise self.failure
        author = Author(id="webhook", name=post.face.name if post.face else "Hearthside", is_bot=True)
        self.events.append(
            event := Event(id=self.new_id(), room=room, author=author, at=self.clock.now(), text=post.text)
        )
        self.posts[event.id] = post
        return event.id

    async def edit(self, room, post_id, post):
        self.posts[post_id] = post
        self.events = [replace(event, text=post.text) if event.id == post_id else event for event in self.events]

    async def delete(self, room, post_id):
        self.posts.pop(post_id, None)
        self.events = [event for event in self.events if event.id != post_id]

    async def react(self, room, event_id, emoji):
        self.reactions.append((event_id, emoji))

    async def history(self, room, *, limit, before=None):
        events = [event for event in self.events if event.room.id == room.id]
        return [one for one in events if not (before and before.isdecimal()) or int(one.id) < int(before)][-limit:]

    async def message(self, room, event_id):
        return next((event for event in await self.history(room, limit=len(self.events)) if event.id == event_id), None)

    def link_to(self, room, event_id):
        return f"https://discord.com/channels/{room.server}/{room.id}/{event_id}"

    async def has_posted(self, room, account, footnote, since):
        standing = [self.posts[one.id] for one in self.events if one.id in self.posts and one.at >= since]
        return any((post.ping, post.footnote) == (account, footnote) for post in standing)

    async def read(self, attachment):
        return self.files[attachment.url]

    async def dm(self, account, post):
        self.dms.append((account, post))

"""The edges of the gateway: a clock that never waits, a scripted provider, and a scripted HTTP server."""

import asyncio
import json
from collections.abc import Callable
from typing import Any, Literal

import httpx2
from pydantic import BaseModel, Field

from bot.clock import Cancel, ManualClock
from bot.llm import Completion, Message, Model, OnText, Request, Tag, ToolSpec, Usage

TAG = Tag(server="inn", member="ana", persona="mira", purpose="reply")
CALCULATE = ToolSpec(
    "calculate", "Work out a sum.", {"type": "object", "properties": {"expression": {"type": "string"}}}
)


class Verdict(BaseModel):
    speaker: Literal["Mira", "Rook"] | None = None
    confidence: float = Field(ge=0, le=1)


def ask(text: str = "Hello?", **fields: Any) -> Request:
    return Request(**{"system": "You are Mira.", "messages": (Message("user", text),)} | fields)


def says(text: str, input_tokens: int = 0, output_tokens: int = 0) -> Completion:
    return Completion(Message("assistant", text), Usage(input_tokens, output_tokens))


class HastyClock(ManualClock):
    """Skips every pause of up to 20 s, and notes how long it was. For a later alarm, it has to be moved."""

    def __init__(self, start: float) -> None:
        super().__init__(start)
        self.pauses: list[float] = []

    def call_at(self, when: float, callback: Callable[[], object]) -> Cancel:
        if when - self.now() > 20:
            return super().call_at(when, callback)
        self.pauses.append(when - self.now())
        return asyncio.get_running_loop().call_soon(callback).cancel


class ScriptedProvider:
    """Gives its outcomes in turn, and then repeats the last. Clear `may_answer` or `may_load` to hold it up."""

    def __init__(self, *outcomes: Completion | Exception) -> None:
        self.outcomes = list(outcomes) or [says("Hello.")]
        self.asked: list[str] = []
        self.requests: list[Request] = []
        self.streams = ""
        self.load_error: Exception | None = None
        self.busy, self.may_answer, self.may_load = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.may_answer.set()
        self.may_load.set()

    async def prepare(self, model: Model) -> None:
        await self.may_load.wait()
        if self.load_error:
            raise self.load_error

    async def complete(self, model: Model, request: Request, on_text: OnText | None) -> Completion:
        self.asked.append(model.name)
        self.requests.append(request)
        if on_text and self.streams:
            on_text(self.streams)
        self.busy.set()
        await self.may_answer.wait()
        outcome = self.outcomes.pop(0) if len(self.outcomes) > 1 else self.outcomes[0]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def close(self) -> None:
        pass


class Server:
    """What a real SDK talks to. Gives its responses in turn, and then repeats the last."""

    def __init__(self) -> None:
        self.responses: list[httpx2.Response | Exception] = []
        self.requests: list[httpx2.Request] = []
        self.client = httpx2.AsyncClient(transport=httpx2.MockTransport(self._respond))

    @property
    def body(self) -> dict[str, Any]:
        """Of the latest request."""
        return json.loads(self.requests[-1].content)

    def _respond(self, request: httpx2.Request) -> httpx2.Response:
        self.requests.append(request)
        response = self.responses.pop(0) if len(self.responses) > 1 else self.responses[0]
        if isinstance(response, Exception):
            raise response
        return httpx2.Response(response.status_code, headers=response.headers, stream=response.stream)


def sse(*events: dict[str, Any]) -> httpx2.Response:
    lines = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
    return httpx2.Response(200, headers={"content-type": "text/event-stream"}, content="".join(lines))


def chunk(finish: str | None = None, **delta: Any) -> dict[str, Any]:
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def chat_says(text: str) -> httpx2.Response:
    return sse(chunk(content=text), chunk("stop"))

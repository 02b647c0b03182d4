"""A loopback stand-in for an OpenAI-compatible server, with a set speed and scripted answers.

It has no judgement: it measures the program around the model, never the model's answers. A structured field that
no test scripts gets its schema's `default`, else null, false, zero, an empty list or the first of its enum.
"""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from aiohttp import web

from tests.e2e.call import Call, listed
from tests.e2e.payloads import Json

SHORT_REPLY = (
    "Good to see you. The sky is clear tonight, so I have been out on the roof counting meteors again. The end."
)
CHAT_MODEL, UTILITY_MODEL = "scripted-chat", "scripted-utility"
# Everyday field names are scripted only in the call that they belong to.
OWNERS = dict.fromkeys(("name", "description", "strength"), "is_new") | {f: f for f in ("speaker", "action", "thought")}


class ModelServer:
    def __init__(self) -> None:
        self.first_token_s, self.tokens_per_s = 0.0, 1e6
        self.calls: list[Call] = []
        self.status = 200
        # Prose, or a (tool name, arguments) pair to call a tool.
        self.reply: Callable[[Call], str | tuple[str, Json]] = lambda call: SHORT_REPLY
        # Structured answers by field name: a value, or a function of the call.
        self.answers: Json = {"complexity": "SIMPLE", "speaker": None, "has_request": False, "action": "speak"}
        self.answers |= {"is_ethical": True, "is_plausible": True, "fits_domain": True}
        # Runs first: a response to send in place of the model's, text to answer with, or None to go on as usual.
        self.intercept: Callable[[Call], Awaitable[web.Response | str | None]] | None = None
        self.app = web.Application(client_max_size=50 << 20)
        self.app.router.add_post("/v1/chat/completions", self._complete)
        self.app.router.add_get("/v1/models", self._models)
        self.app.router.add_get("/v1/models/{name}", self._models)

    def asking(self, field: str) -> list[Call]:
        return [call for call in self.calls if call.kind == field]

    @property
    def prose_calls(self) -> list[Call]:
        return [call for call in self.calls if not call.schema]

    def structured(self, call: Call) -> str:
        scripted = {
            name: self._scripted(name, node, call)
            for name, node in call.fields.items()
            if name in self.answers and OWNERS.get(name, call.kind) == call.kind
        }
        action = str(scripted.get("action", "")).lower()
        return json.dumps({name: self._fill(node, call, name, action) for name, node in call.fields.items()} | scripted)

    def seconds_for(self, text: str) -> float:
        return self.first_token_s + len(self._tokens(text)) / self.tokens_per_s

    @staticmethod
    def _tokens(text: str) -> list[str]:
        return re.findall(r".{1,4}", text, re.DOTALL)

    def _scripted(self, name: str, node: Json, call: Call) -> Any:
        """The scripted value, spelt as the schema spells it. Like a real server, it never leaves an enum."""
        value = self.answers[name]
        value = value(call) if callable(value) else value
        if not (choices := call.choices(name)):
            return value
        otherwise = None if any(branch.get("type") == "null" for branch in call.branches(node)) else choices[-1]
        return next((choice for choice in choices if str(choice).lower() == str(value).lower()), otherwise)

    def _fill(self, node: Json, call: Call, name: str, action: str) -> Any:
        """The blandest value that a schema allows; but confidence is high, and a chosen action gets its parameters."""
        sure = name.endswith("confidence")
        if node.get("default") not in (None, "", []) and not sure:
            return node["default"]
        branches = call.branches(node)
        real = [branch for branch in branches if branch.get("type") != "null"]
        nullable = len(real) < len(branches) or None in listed(real[0])
        if action:
            tags = ([name, b.get("title"), *map(listed, b.get("properties", {}).values())] for b in real)
            fitting = [branch for branch, tag in zip(real, tags, strict=True) if action in str(tag).lower()]
            real = fitting or [branch for branch in real if branch.get("type") != "object" or not nullable]
        if not real or (nullable and not sure and not action):
            return None
        node = real[0]
        if choices := listed(node):
            return next((x for x in choices if str(x).lower() == ("high" if sure else action)), choices[0])
        match node.get("type"):
            case "object":
                return {key: self._fill(child, call, key, action) for key, child in node.get("properties", {}).items()}
            case "array":
                items = node.get("prefixItems") or [node.get("items", {})] * node.get("minItems", bool(action))
                return [self._fill(item, call, name, action) for item in items]
            case "number" if sure:
                return 0.95 * node.get("maximum", 1)
            case "integer" if sure:
                return node.get("maximum", 100)
            case "number" | "integer":
                return max(node.get("minimum", 0), node.get("exclusiveMinimum", -1) + 1, 0)
            case "boolean":
                return False
        return "high" if sure else "fine".ljust(node.get("minLength", 0), "e")

    async def _models(self, request: web.Request) -> web.Response:
        model = {"object": "model", "created": 0, "owned_by": "scripted"}
        if name := request.match_info.get("name"):
            return web.json_response(model | {"id": name})
        return web.json_response({"object": "list", "data": [model | {"id": n} for n in (CHAT_MODEL, UTILITY_MODEL)]})

    async def _complete(self, request: web.Request) -> web.StreamResponse:
        call = Call(await request.json(), time.monotonic())
        self.calls.append(call)
        try:
            return await self._answer(request, call)
        finally:
            call.ended_at = time.monotonic()

    async def _answer(self, request: web.Request, call: Call) -> web.StreamResponse:
        if self.status != 200:
            return web.json_response(
                {"error": {"message": "scripted fault", "type": "server_error"}}, status=self.status
            )
        result = await self.intercept(call) if self.intercept else None
        if isinstance(result, web.Response):
            return result
        if result is None:
            result = self.structured(call) if call.schema else self.reply(call)
        if isinstance(result, str):
            text, finish, message = result, "stop", {"role": "assistant", "content": result}
            deltas: list[Json] = [{"content": token} for token in self._tokens(text)]
        else:
            text, finish = json.dumps(result[1]), "tool_calls"
            function = {"name": result[0], "arguments": text}
            use = {"index": 0, "id": f"call_{len(self.calls)}", "type": "function", "function": function}
            message, deltas = {"role": "assistant", "content": None, "tool_calls": [use]}, [{"tool_calls": [use]}]
        usage = {"prompt_tokens": len(call.prompt) // 4, "completion_tokens": len(self._tokens(text))}
        usage["total_tokens"] = sum(usage.values())
        head = {"id": "scripted", "created": 0, "model": call.body["model"]}

        if not call.body.get("stream"):
            await asyncio.sleep(self.seconds_for(text))
            choice = {"index": 0, "message": message, "finish_reason": finish}
            return web.json_response({**head, "object": "chat.completion", "choices": [choice], "usage": usage})

        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})

        async def emit(choices: list[Json], **extra: Any) -> None:
            chunk = {**head, "object": "chat.completion.chunk", "choices": choices, **extra}
            await response.write(f"data: {json.dumps(chunk)}\n\n".encode())

        with suppress(ConnectionError):  # the client cancelled
            await response.prepare(request)
            await emit([{"index": 0, "delta": {"role": "assistant", "content": ""}, "finish_reason": None}])
            for count, delta in enumerate(deltas, 1):
                await asyncio.sleep(call.at + self.first_token_s + count / self.tokens_per_s - time.monotonic())
                await emit([{"index": 0, "delta": delta, "finish_reason": None}])
            await emit([{"index": 0, "delta": {}, "finish_reason": finish}])
            if (call.body.get("stream_options") or {}).get("include_usage"):
                await emit([], usage=usage)
            await response.write(b"data: [DONE]\n\n")
        return response

"""A small model inside this process, run by mistralrs."""

import asyncio
import json
import os
import re
import threading
from collections.abc import Iterator
from typing import Any, cast

os.environ.setdefault("RUST_LOG", "off")  # read on import; the library would log straight to the terminal

import mistralrs

from bot.errors import ConfigError
from bot.llm.errors import ModelError
from bot.llm.forms import strict_schema
from bot.llm.layout import laid_out
from bot.llm.messages import Completion, Message, OnText, Request, ToolCall, Usage
from bot.llm.models import Model
from bot.llm.providers import wire
from bot.llm.providers.chat_completions import tool_of
from bot.llm.providers.weights import find_weights
from bot.llm.threads import in_thread

# A tiny model drifts when it samples freely, and copies its own earlier replies when it does not.
_HOTTEST = 0.4
_SAMPLING = {"top_k": 40, "top_p": 0.9, "min_p": 0.1}
_NO_REPEATS = {"repetition_penalty": 1.1, "dry_multiplier": 0.8, "dry_allowed_length": 3}

# Unquantised weights read a prompt four times as fast, which is most of the wait. Larger ones would not fit in memory.
_QUANTISE_ABOVE_BYTES = 1_000_000_000

# Left open, it fills a string or a list until its tokens run out and never closes the object.
_BOUNDS = {"string": {"maxLength": 200}, "array": {"maxItems": 6}}

# Free spacing lets it write blanks for ever, and none at all is so unlike its training that it leaves strings empty.
_SPACING = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}

_WHOLE_SENTENCES = re.compile(r""".*(?:[^\d\s][.!?…]["'”’)*]*(?=\s|\Z)|[。！？])""", re.DOTALL)


class EmbeddedProvider:
    def __init__(self) -> None:
        self._runners: dict[Model, mistralrs.Runner] = {}
        self._processor = threading.Lock()  # calls queue here, where a cancelled one can still leave for free

    async def prepare(self, model: Model) -> None:
        self._runners[model] = await in_thread(lambda stop: _load(model, stop))

    async def complete(self, model: Model, request: Request, on_text: OnText | None) -> Completion:
        texts: asyncio.Queue[str | None] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def hear(text: str) -> None:
            loop.call_soon_threadsafe(texts.put_nowait, text)

        work = asyncio.create_task(in_thread(lambda stop: self._generate(model, request, hear, stop)))
        work.add_done_callback(lambda _: texts.put_nowait(None))
        try:
            while (text := await texts.get()) is not None:
                if on_text:
                    on_text(text)
            return await work
        finally:
            work.cancel()

    async def ping(self, model: Model) -> None:
        """It is in this process."""

    async def close(self) -> None:
        self._runners.clear()

    def _generate(self, model: Model, request: Request, hear: OnText, stop: threading.Event) -> Completion:
        text, calls, usage, ran_out = "", list[ToolCall](), Usage(), False
        try:
            with self._processor:
                for chunk in () if stop.is_set() else self._stream(model, request):
                    if stop.is_set():
                        break  # dropping the stream ends the generation
                    choice = chunk.choices[0]
                    if choice.delta.content:
                        hear(text := text + choice.delta.content)
                    for call in choice.delta.tool_calls or ():
                        calls.append(ToolCall(call.id, call.function.name, call.function.arguments))
                    if chunk.usage:
                        usage = Usage(chunk.usage.prompt_tokens, chunk.usage.completion_tokens)
                    ran_out = choice.finish_reason == "length"
        except ValueError as error:
            raise ModelError(f"the embedded model failed: {str(error)[:120]}") from None
        if ran_out and not request.form and (whole := _WHOLE_SENTENCES.match(text)):
            text = whole[0]
        return Completion(Message("assistant", text, tool_calls=tuple(calls)), usage)

    def _stream(self, model: Model, request: Request) -> Iterator[Any]:
        asked = _request_of(laid_out(model, request))
        return cast(Iterator[Any], self._runners[model].send_chat_completion_request(asked))


def _load(model: Model, stop: threading.Event) -> mistralrs.Runner:
    folder = find_weights(model.name, stop)
    is_large = sum(file.stat().st_size for file in folder.glob("*.safetensors")) > _QUANTISE_ABOVE_BYTES
    which: Any = mistralrs.Which.Plain(model_id=str(folder))
    try:
        return mistralrs.Runner(
            which=which, in_situ_quant="Q8_0" if is_large else None, token_source="none", prefix_cache_n=8
        )
    except ValueError as error:
        raise ConfigError(
            f"{model} could not be loaded: {str(error).strip()[:200]}. "
            "Name another model in CHAT_MODEL, or delete its files to download it again."
        ) from None


def _request_of(request: Request) -> mistralrs.ChatCompletionRequest:
    options: dict[str, Any] = _SAMPLING | _NO_REPEATS
    if request.form:
        schema = _bounded(strict_schema(request.form)) | {"x-guidance": _SPACING}
        options = {"grammar_type": "json_schema", "grammar": json.dumps(schema)}
    elif request.tools and request.may_call_tools:
        options = dict(_SAMPLING)  # a call has to repeat names and numbers word for word
        options["tool_schemas"] = [json.dumps(tool_of(tool)) for tool in request.tools]
        options["tool_choice"] = mistralrs.ToolChoice.Auto
    turns = [{"role": message.role, "content": _text_of(message)} for message in request.messages]
    return mistralrs.ChatCompletionRequest(
        model="default",
        messages=[{"role": "system", "content": request.system}, *turns],
        max_tokens=request.max_tokens,
        temperature=_HOTTEST if request.temperature is None else min(request.temperature, _HOTTEST),
        enable_thinking=False,
        stream=True,
        **options,
    )


def _text_of(message: Message) -> str:
    """Tool steps go as plain text, which every chat template can hold."""
    calls = (json.dumps({"name": call.name, "arguments": wire.arguments_of(call)}) for call in message.tool_calls)
    results = (f"Tool result: {result.text}" for result in message.tool_results)
    return "\n".join(filter(None, [*results, message.text, *calls]))


def _bounded(node: Any) -> Any:
    if isinstance(node, dict):
        return _BOUNDS.get(str(node.get("type")), {}) | {key: _bounded(child) for key, child in node.items()}
    return [_bounded(child) for child in node] if isinstance(node, list) else node

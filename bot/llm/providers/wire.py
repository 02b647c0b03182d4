"""What the hosted APIs have in common: JSON, timeouts and broken connections."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx2

from bot.llm.errors import TransientError
from bot.llm.messages import Image, Message, ToolCall, Usage
from bot.llm.models import Model
from bot.llm.providers.failures import failure

Json = dict[str, Any]

TIMEOUT = httpx2.Timeout(60, connect=5)  # of silence, not of the whole answer
NO_KEY = "none"  # the SDKs insist on one, and a local server ignores it


@dataclass(frozen=True, slots=True)
class Native:
    """What a model wants back in a tool loop. It is signed, so a fallback model must not be sent it."""

    model: Model
    content: Any


def native_of(model: Model, message: Message) -> Any:
    return message.native.content if isinstance(message.native, Native) and message.native.model == model else None


def arguments_of(call: ToolCall) -> Json:
    """Servers refuse a history that holds broken arguments, even where their own model wrote them."""
    with suppress(ValueError):
        if isinstance(arguments := json.loads(call.arguments), dict):
            return arguments
    return {}


def usage_of(counts: Json, read: str, written: str) -> Usage:
    """From OpenAI's counts, whose two APIs differ only in these names."""
    details = counts.get(f"{read}_details") or {}
    found = (counts.get(read), counts.get(written), details.get("cached_tokens"), details.get("cache_write_tokens"))
    return Usage(*(int(count or 0) for count in found))


def with_breakpoint(entry: Json, kind: str) -> Json:
    """One of OpenAI's messages or tool results, marked as the end of what to cache. `kind` is a text part's type."""
    field = "output" if "output" in entry else "content"
    if not (content := entry[field]):
        return entry
    *parts, last = [{"type": kind, "text": content}] if isinstance(content, str) else content
    return entry | {field: [*parts, last | {"prompt_cache_breakpoint": {"mode": "explicit"}}]}


def encoded(image: Image) -> str:
    return base64.b64encode(image.data).decode()


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{encoded(image)}"


async def unstreamed(response: httpx2.Response) -> Json | None:
    """The whole answer, where the server ignored `stream`."""
    kind = response.headers.get("content-type", "")
    if "json" not in kind and "html" not in kind:
        return None
    await response.aread()
    if "html" in kind:  # a proxy's page, or the website that a wrong base URL leads to
        if response.text.lstrip().startswith("<"):
            error = failure(response.text)
            error.args = ("the answer is a web page: check the base URL",)
            raise error
        return None  # some frameworks give that type to whatever names none
    body: Json = response.json()
    # Only Gemini's errors are lists.
    if isinstance(body, list) or body.get("error") or body.keys().isdisjoint(("choices", "content", "output")):
        raise failure(body)
    return body


def unreachable(error: Exception) -> TransientError:
    return TransientError(f"the connection failed ({type(error.__cause__ or error).__name__})")


def cut_short() -> TransientError:
    return TransientError("the answer stopped before its end")


@contextmanager
def reading() -> Iterator[None]:
    """Whatever a server sends, only a ModelError leaves this block."""
    try:
        yield
    except httpx2.RequestError as error:
        raise unreachable(error) from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise TransientError(f"the answer is not in the API's format ({type(error).__name__})") from error


def timeout(seconds: float | None) -> httpx2.Timeout:
    """A request that may take longer than usual may also be silent for that long."""
    return httpx2.Timeout(max(seconds or 0, TIMEOUT.read or 0), connect=TIMEOUT.connect)

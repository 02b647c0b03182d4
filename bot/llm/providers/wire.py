"""What the hosted APIs have in common: JSON, timeouts, and the meaning of their failures."""

import base64
import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from bot.llm.error_parsing import read_complaint
from bot.llm.errors import ModelError, RefusedError, TransientError
from bot.llm.messages import Image, Message, ToolCall, Usage
from bot.llm.models import Model

Json = dict[str, Any]

TIMEOUT = httpx2.Timeout(60, connect=5)  # of silence, not of the whole answer
NO_KEY = "none"  # the SDKs insist on one, and a local server ignores it

# Errors that arrive inside a 200 have no status of their own, and some that come with one have the wrong one.
_STATUS_BY_CODE = {
    "invalid_request_error": 400,
    "context_length_exceeded": 400,
    "authentication_error": 401,
    "invalid_api_key": 401,
    "billing_error": 402,
    "insufficient_quota": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "model_not_found": 404,
}
_REFUSALS = {"content_filter", "content_policy_violation", "invalid_prompt", "moderation_blocked"}
_REMEDIES = {
    401: "check the API key",
    402: "the account is out of credit",
    403: "this key may not use this model",
    404: "check the model's name and the base URL",
}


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
    if "json" not in response.headers.get("content-type", ""):
        return None
    await response.aread()
    body: Json = response.json()
    if body.get("error"):
        raise failure(body)
    return body


def failure(body: object, status: int = 200, headers: Mapping[str, str] | None = None) -> ModelError:
    """Our error for a server's. It keeps the codes and drops the prose, which may quote the prompt."""
    error = body.get("error") or body if isinstance(body, dict) else None
    fields = [str(error.get(name) or "") for name in ("code", "type", "param")] if isinstance(error, dict) else []
    codes = [code for code in dict.fromkeys(fields) if re.fullmatch(r"[\w.\[\]-]{1,60}", code)]
    meant = [int(code) if re.fullmatch(r"[45]\d\d", code) else _STATUS_BY_CODE.get(code) for code in codes]
    if status == 400 and "credit balance is too low" in str(body):  # Anthropic's way of saying 402
        meant.append(402)
    meaning = 402 if 402 in meant else status if status != 200 else next(filter(None, meant), 500)
    cause = " ".join([f"HTTP {status}", *codes]) + (f": {_REMEDIES[meaning]}" if meaning in _REMEDIES else "")
    if _REFUSALS.intersection(codes):
        return RefusedError(cause)
    may_pass = meaning in (408, 409, 429) or meaning >= 500
    ours = TransientError(cause, retry_after=_retry_after(headers or {})) if may_pass else ModelError(cause)
    ours.complaint = read_complaint(body, meaning)
    return ours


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


def _retry_after(headers: Mapping[str, str]) -> float:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0


def timeout(seconds: float | None) -> httpx2.Timeout:
    """A request that may take longer than usual may also be silent for that long."""
    return httpx2.Timeout(max(seconds or 0, TIMEOUT.read or 0), connect=TIMEOUT.connect)

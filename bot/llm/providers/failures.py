"""What a server's error means, and what it said about it."""

import json
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any

from bot.llm.error_parsing import read_complaint
from bot.llm.errors import MalformedError, ModelError, RefusedError, TransientError
from bot.text.quotations import without_quotations
from bot.text.redaction import without_keys

SAYS = "; the server says: "
LONGEST_READ, LONGEST_SHOWN = 4000, 500  # characters of an explanation

# Errors that arrive inside a 200 have no status of their own.
_STATUS_BY_CODE = {
    "invalid_request_error": 400,
    "context_length_exceeded": 400,
    "authentication_error": 401,
    "invalid_api_key": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "model_not_found": 404,
}
# These come with a status that would mislead.
_TRUE_STATUS = {
    402: "billing_error|insufficient_quota|credit_balance_exhausted|enforced_spend_limit_reached|organization_on_hold"
    "|credit balance is too low",
    401: "API_KEY_INVALID|API key (not valid|expired)|pass a valid API key",
}
_REFUSAL = re.compile(r"content_filter|invalid_prompt|moderation_blocked|\w+_policy(_violation)?")
_BOTCHED = {"tool_use_failed", "json_validate_failed", "output_parse_failed"}  # the model's slip, and not the request's
_REMEDIES = {
    401: "check the API key",
    402: "the account is out of credit, at its limit or on hold",
    403: "this key may not use this model",
    404: "check the model's name and the base URL",
}


def failure(body: object, status: int = 200, headers: Mapping[str, str] | None = None) -> ModelError:
    """Our error for a server's. Its prose may quote the prompt, so it is in the message only once `explained`."""
    error = _error_in(body)
    codes, said = _codes_of(error), " ".join(dict.fromkeys(_sentences(body, depth=6)))[:LONGEST_READ]
    meaning = _meaning(status, codes, said)
    remedy = "set ANTHROPIC_WORKSPACE_ID" if "anthropic-workspace-id" in said else _REMEDIES.get(meaning)
    cause = " ".join(dict.fromkeys(["HTTP", str(status), *codes]))
    ours: ModelError
    if any(map(_REFUSAL.fullmatch, codes)) or "flagged_input" in _object(error.get("metadata")):
        ours = RefusedError(cause)
    elif _BOTCHED.intersection(codes):
        ours = MalformedError(cause)
    else:
        cause += f": {remedy}" if remedy else ""
        may_pass = meaning in (408, 409, 429) or meaning >= 500
        ours = TransientError(cause, retry_after=_retry_after(headers or {})) if may_pass else ModelError(cause)
        ours.complaint = read_complaint(body, meaning)
    ours.said = said
    return ours


@contextmanager
def explained(key: str, sent: Iterable[str] = ()) -> Iterator[None]:
    """Add the server's own words to an error's message, less the key and whatever they repeat of `sent`."""
    try:
        yield
    except ModelError as error:
        if error.said:
            error.said = without_keys(error.said, [key])
            error.args = (f"{error}{SAYS}{without_quotations(error.said, sent)[:LONGEST_SHOWN]}",)
        raise


def _object(node: object) -> dict[str, Any]:
    return node if isinstance(node, dict) else {}


def _error_in(body: object) -> dict[str, Any]:
    outer = _object(body[0] if isinstance(body, list) and body else body)  # Gemini sends a list of one
    return _object(outer.get("error")) or outer


def _codes_of(error: dict[str, Any]) -> list[str]:
    fields = [_object(error.get("details")).get("error_code"), *map(error.get, ("code", "type", "status", "param"))]
    return [code for code in dict.fromkeys(map(str, filter(None, fields))) if re.fullmatch(r"[\w.\[\]-]{1,60}", code)]


def _meaning(status: int, codes: list[str], said: str) -> int:
    for meaning, wording in _TRUE_STATUS.items():
        if str(meaning) in codes or re.search(wording, " ".join([*codes, said if status == 400 else ""])):
            return meaning
    meant = (int(code) if re.fullmatch(r"[45]\d\d", code) else _STATUS_BY_CODE.get(code) for code in codes)
    return status if status != 200 else next(filter(None, meant), 500)


def _sentences(node: object, depth: int) -> Iterator[str]:
    """Only the fields that are meant to be read. Others repeat the request or the answer whole."""
    if not depth:
        return
    if isinstance(node, str):
        with suppress(ValueError, RecursionError):  # a router passes on its provider's error as a string
            if isinstance(inner := json.loads(node), dict | list):
                yield from _sentences(inner, depth - 1)
                return
        text = node[:LONGEST_READ]
        if text.lstrip().startswith("<"):  # a proxy's page
            text = re.sub(r"(?s)<(style|script).*?(</\1>|\Z)|<[^<>]*>", " ", text)
        yield " ".join("".join(one if one.isprintable() else " " for one in text).split())
    elif isinstance(node, list):
        for item in node[:5]:
            yield from _sentences(item, depth - 1)
    elif isinstance(node, dict):
        if isinstance(place := node.get("loc"), list):
            yield ".".join(map(str, place)) + ":"
        for name in ("error", "title", "message", "detail", "msg", "metadata", "raw"):
            yield from _sentences(node.get(name), depth - 1)


def _retry_after(headers: Mapping[str, str]) -> float:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0

"""Reading what a server disliked about a request. There is no standard, so this goes by their wordings."""

import re
from collections.abc import Iterator

from bot.llm.errors import Complaint

# The more particular come first, since one message may name several.
_WORDINGS = {
    "context": r"context[ _](length|size|window|limit)|(prompt|input) is too long|max_model_len|request_too_large",
    "cache_marks": r"prompt_cache_|cache_control",
    "roles": r"must alternate|alternating|system (role|message|prompt|instruction)s? (is |are )?not (supp|allow|enab)"
    r"|not support (the )?'?system|developer instruction is not enabled|only user and assistant roles"
    r"|unexpected role|expected last role",
    "reply_length": r"max_\w*tokens.{0,40}(too large|at most|less than or equal|valid range|> \d)",
    "token_parameter": r"max_(completion_)?tokens",
    "stream_options": r"stream_options|include_usage",
    "reasoning_effort": r"reasoning[_. ]effort|\beffort\b|not support thinking",
    "temperature": r"temperature",
    "response_format": r"response[_ ]format|json[_ ](schema|object|mode)|structured.output"
    r"|(text|output_config)\.format",
    "images": r"image|vision|multimodal|content must be a string",
    "tools": r"\btool(s|_choice)?\b|function.call",
}
_UNSUPPORTED = re.compile(
    r"not support|n't support|unsupported|only supported|unrecognized|unknown|not permitted|extra_forbidden"
    r"|not allowed|not enabled|unavailable|no endpoints|requires --|not a multimodal|must be a string"
)
_SIZE = re.compile(r"(?:n_ctx|context (?:length|size|window)(?: is| of)?(?: only)?|max_model_len|tokens >)\W+(\d{3,})")
_PROSE = ("error", "message", "detail", "msg", "loc", "param", "code", "type", "metadata", "raw")


def read_complaint(body: object, status: int) -> Complaint | None:
    if status not in (400, 404, 413, 422, 500, 501):
        return None
    prose = " ".join(_prose(body, depth=6))[:4000].lower()
    subjects = [subject for subject, wording in _WORDINGS.items() if re.search(wording, prose)]
    is_unsupported = bool(_UNSUPPORTED.search(prose))
    if status not in (400, 413, 422) and not is_unsupported:  # a crash may mention anything
        subjects = [subject for subject in subjects if subject in ("context", "roles")]
    size = _SIZE.search(prose)
    return Complaint(tuple(subjects), is_unsupported, int(size[1]) if size else None) if subjects else None


def _prose(node: object, depth: int) -> Iterator[str]:
    """Leaves out `input`, where a validator repeats the request, and with it whatever people were talking about."""
    if isinstance(node, str):
        yield node
    elif isinstance(node, list) and depth:
        for item in node:
            yield from _prose(item, depth - 1)
    elif isinstance(node, dict) and depth:
        if "n_ctx" in node:
            yield f"n_ctx {node['n_ctx']}"
        for name in _PROSE:
            yield from _prose(node.get(name), depth - 1)

"""Values as other programs write them: missing, null, or of the wrong type."""

import base64
import json
import math
import re
from contextlib import suppress
from typing import Any

from bot.files import decode
from bot.personas.cards.card import MAX_JSON_BYTES, CardError

Json = dict[str, Any]

MAX_DEPTH = 40
# Far more than fits in a persona's file, since a card may hold everything twice, and fields that are left out.
MAX_VALUES, MAX_CHARACTERS = 500_000, 4_000_000

_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\ufeff\ufffe\uffff]")
_TOO_LARGE = "it holds far more than the 1 MB that a persona or a lorebook may have"
_FILES = ("uri", "avatar")
_EMBEDDED = re.compile(rb'"data:[^"]*')
_TOO_DEEP = f"its data is nested more than {MAX_DEPTH} levels deep"


def parse(data: bytes) -> Any:
    if data.count(b",") > MAX_VALUES or len(_EMBEDDED.sub(b"", data)) > MAX_JSON_BYTES:
        raise CardError(_TOO_LARGE)
    try:
        if _length(document := json.loads(decode(data), strict=False)) > MAX_CHARACTERS:
            raise CardError(_TOO_LARGE)
        return _tidied(document, MAX_DEPTH)
    except RecursionError:
        raise CardError(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        if re.search(r'\{\s*"', error.doc):
            raise CardError(f"its JSON is broken or cut short at line {error.lineno}") from None
    except ValueError:
        pass
    raise CardError("it holds no character card or world info")


def from_base64(encoded: bytes) -> bytes:
    """Padded or not, in either alphabet. Empty if it is cut short."""
    with suppress(ValueError):
        return base64.urlsafe_b64decode(encoded + b"==")
    return b""


def text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(texts(value))
    if isinstance(value, dict):
        return "\n".join(f"{key}: {text(item)}" for key, item in value.items()).strip()
    return "" if value is None or isinstance(value, bool) else str(value).strip()


def texts(value: Any) -> list[str]:
    return [one for item in (value if isinstance(value, list) else [value]) if (one := text(item))]


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def flag(value: Any, *, default: bool = False) -> bool:
    return {"true": True, "1": True, "false": False, "0": False}.get(str(value).strip().lower(), default)


def number(value: Any) -> int | None:
    with suppress(ValueError, OverflowError):
        return round(float(text(value)))
    return None


def count(value: Any) -> int | None:
    return found if (found := number(value)) is not None and found >= 0 else None


def first(fields: Json, *keys: str) -> Any:
    """The value under whichever of a field's names is filled in."""
    return next((fields[key] for key in keys if _is_filled(fields.get(key))), None)


def filled(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if _is_filled(value)}


def without(fields: Json, *keys: str) -> Json:
    return {key: value for key, value in fields.items() if key not in keys}


def packed(fields: Json, *, indent: int | None = None) -> str:
    """As `card_data`."""
    return json.dumps(kept, ensure_ascii=False, indent=indent, sort_keys=True) if (kept := filled(fields)) else ""


def unpacked(card_data: str) -> Json:
    return mapping(json.loads(card_data or "{}"))


def _is_filled(value: Any) -> bool:
    return value not in (None, "", [], {})


def _length(value: Any) -> int:
    """Of all its text, but for the files that are embedded in it."""
    if isinstance(value, dict):
        return sum(len(key) + (0 if key in _FILES else _length(item)) for key, item in value.items())
    return sum(map(_length, value)) if isinstance(value, list) else len(value) if isinstance(value, str) else 0


def _tidied(value: Any, depth_left: int) -> Any:
    """With only such text as a YAML file, a database and a model all take unchanged."""
    if not depth_left:
        raise CardError(_TOO_DEEP)
    if isinstance(value, dict):
        return {_tidied(key, 1): _tidied(item, depth_left - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_tidied(item, depth_left - 1) for item in value]
    if isinstance(value, str):
        whole = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return _CONTROL.sub("", re.sub(r"\r\n?", "\n", whole)).replace("\xa0", " ")
    return None if isinstance(value, float) and not math.isfinite(value) else value

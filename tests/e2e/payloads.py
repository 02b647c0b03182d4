"""Small pieces of Discord's JSON."""

import itertools
import time
from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]

_sequence = itertools.count()


def snowflake() -> str:
    return str((int(time.time() * 1000) - 1420070400000) << 22 | next(_sequence) % (1 << 22))


def now() -> str:
    return datetime.now(UTC).isoformat()


def user(name: str, **extra: Any) -> Json:
    return {"id": snowflake(), "username": name, "global_name": name, "discriminator": "0", "avatar": None, **extra}

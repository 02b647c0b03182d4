"""What `hearthside doctor` reports."""

from typing import Literal, NamedTuple


class CheckResult(NamedTuple):
    """A note is worth knowing, but the bot can run. The text of a note or a failure includes its remedy."""

    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    text: str

"""Turning a request away."""

from bot.api import Refusal
from bot.dashboard.words import WORDS


class DeniedError(Exception):
    """Shown as a page to a browser that asked for one, and otherwise as a refusal in JSON."""

    def __init__(self, status: int, code: str, **data: object) -> None:
        super().__init__(code)
        self.status = status
        self.refusal = Refusal(code, data, catalogue=WORDS)

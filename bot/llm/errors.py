"""How a model call can fail. Messages are for the log, never for a channel."""

from typing import Literal


class ModelError(Exception):
    """No usable answer came, even after retries."""


class RefusedError(ModelError):
    """The model declined to answer."""


class MalformedError(ModelError):
    """The model is up, but its answer was empty or did not fit the form."""


class OverBudgetError(ModelError):
    """A daily token limit is spent, so no call was made."""

    def __init__(self, limit: Literal["member", "server", "total"]) -> None:
        super().__init__(f"the daily {limit} token limit is spent")
        self.limit = limit


class OverRationError(ModelError):
    """A server's pictures or speech for the day would be exceeded, so no call was made."""


class TransientError(ModelError):
    """One attempt failed in a way that may pass: a dropped connection, a rate limit, an overloaded server."""

    def __init__(self, cause: str, *, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after  # seconds, where the server named them

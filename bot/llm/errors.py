"""How a model call can fail. Messages are for the log, never for a channel."""

from typing import Literal, NamedTuple


class Complaint(NamedTuple):
    """What a server disliked about a request."""

    subjects: tuple[str, ...]
    is_unsupported: bool = False  # it said that it takes no such thing, and not just that this one was bad
    context: int | None = None  # its size in tokens, where it named one
    quoted: frozenset[str] = frozenset()  # the names that it put in quotes
    is_particular: bool = False  # it said outright that the fault is in this one schema or picture


class ModelError(Exception):
    """No usable answer came, even after retries."""

    complaint: Complaint | None = None
    said: str = ""  # the server's own words, which may quote people


class NotAskedError(ModelError):
    """No call was made, for a reason that no other model or later try would change."""


class RefusedError(ModelError):
    """The model declined to answer."""


class MalformedError(ModelError):
    """The model is up, but its answer was empty or did not fit the form."""


class OverBudgetError(NotAskedError):
    """A daily limit on tokens or money is spent or, for optional work, nearly so."""

    def __init__(self, limit: Literal["member", "server", "total"], *, nearly: bool = False) -> None:
        super().__init__(f"the daily {limit} limit is {'nearly ' * nearly}spent")
        self.limit = limit
        self.nearly = nearly


class OverRationError(ModelError):
    """A server's pictures or speech for the day would be exceeded, so no call was made."""


class TransientError(ModelError):
    """One attempt failed in a way that may pass: a dropped connection, a rate limit, an overloaded server."""

    def __init__(self, cause: str, *, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after  # seconds, where the server named them

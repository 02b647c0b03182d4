"""How the engine tells whoever listens what it has done. Each kind of notification is a frozen dataclass."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import structlog

log = structlog.get_logger()


class Notification:
    """The base class of all that the engine tells its listeners."""

    __slots__ = ()


N = TypeVar("N", bound=Notification)


class Notifier:
    def __init__(self) -> None:
        self._listeners: tuple[tuple[type[Notification], Callable[[Any], object]], ...] = ()

    def subscribe(self, kind: type[N], listener: Callable[[N], object]) -> Callable[[], None]:
        """The listener is called as things happen, so it must not wait for anything. Return how to unsubscribe."""
        if inspect.iscoroutinefunction(listener):
            raise TypeError(f"{listener!r} should be a plain function. To wait, call `hearth.scheduler.soon` from it")
        subscription = (kind, listener)
        self._listeners += (subscription,)

        def unsubscribe() -> None:
            self._listeners = tuple(one for one in self._listeners if one is not subscription)

        return unsubscribe

    def publish(self, notification: Notification) -> None:
        for kind, listener in self._listeners:
            if isinstance(notification, kind):
                try:
                    listener(notification)
                except Exception:  # a listener's fault must not cost anybody an answer
                    log.exception("listener.failed", notification=type(notification).__name__)

"""Prometheus metrics, counted from the engine's notifications. No label holds an id or anybody's words."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from bot.app import Hearth
from bot.clock import DAY
from bot.llm.gateway import ModelFailed
from bot.notifications import Notification
from bot.store.usage import Spending
from bot.turns.notifications import Answered, Dropped, Failed

SECONDS = (0.5, 1, 2, 4, 8, 15, 30, 60, 90)


class Metrics:
    def __init__(self, hearth: Hearth) -> None:
        self._hearth = hearth
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._turns = Counter("hearthside_turns", "Turns that ended.", ["outcome", "route"], registry=registry)
        self._seconds = Histogram(
            "hearthside_turn_seconds", "How long answered turns took.", ["route"], buckets=SECONDS, registry=registry
        )
        self._failures = Counter(
            "hearthside_model_failures", "Failed attempts at a model call.", ["model", "purpose"], registry=registry
        )
        self._tokens = Gauge(
            "hearthside_tokens_today", "Since 00:00 UTC, by all processes.", ["purpose", "direction"], registry=registry
        )
        busy = Gauge("hearthside_busy_rooms", "Rooms with a turn under way.", registry=registry)
        busy.set_function(lambda: hearth.engine.turns.busy_rooms)

    @contextmanager
    def counting(self) -> Iterator[None]:
        unsubscribe = self._hearth.notifier.subscribe(Notification, self._count)
        try:
            yield
        finally:
            unsubscribe()

    def _count(self, notification: Notification) -> None:
        match notification:
            case Answered(route=route, seconds=seconds):
                self._turns.labels("answered", level := route.level if route else "none").inc()
                self._seconds.labels(level).observe(seconds)
            case Failed():
                self._turns.labels("failed", "none").inc()
            case Dropped():
                self._turns.labels("dropped", "none").inc()
            case ModelFailed(model, purpose):
                self._failures.labels(model, purpose).inc()

    async def read_tokens(self) -> None:
        today = int(self._hearth.scheduler.clock.now() // DAY)
        spent = await Spending(self._hearth.records.database).between(today, today)
        self._tokens.clear()
        for row in spent:
            self._tokens.labels(row.purpose, "input").inc(row.input_tokens)
            self._tokens.labels(row.purpose, "output").inc(row.output_tokens)

    def render(self) -> bytes:
        return generate_latest(self._registry)

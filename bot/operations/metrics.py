"""Prometheus metrics, counted from the events that are logged anyway. No label holds an id or anybody's words."""

from collections.abc import Iterator
from contextlib import contextmanager

import structlog
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from sqlalchemy import func, select
from structlog.typing import EventDict

from bot.app import Hearth
from bot.clock import DAY
from bot.store import tables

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
    def counting(self, log_level: str) -> Iterator[None]:
        before = structlog.get_config()
        # Events below LOG_LEVEL must be counted too. The standard library's loggers still keep them out of the log.
        wrapper = structlog.make_filtering_bound_logger("debug" if log_level == "debug" else "info")
        structlog.configure(processors=[self._count, *before["processors"]], wrapper_class=wrapper)
        try:
            yield
        finally:
            structlog.configure(**before)

    def _count(self, _logger: object, _method: str, fields: EventDict) -> EventDict:
        route = fields.get("route") or "none"
        match fields["event"]:
            case "turn.answered":
                self._turns.labels("answered", route).inc()
                self._seconds.labels(route).observe(fields["seconds"])
            case "turn.failed" | "turn.dropped" as event:
                self._turns.labels(event.removeprefix("turn."), route).inc()
            case "model.failed":
                self._failures.labels(fields.get("model"), fields.get("purpose")).inc()
        return fields

    async def read_tokens(self) -> None:
        row, today = tables.usage.c, int(self._hearth.scheduler.clock.now() // DAY)
        sums = select(row.purpose, func.sum(row.input_tokens), func.sum(row.output_tokens))
        spent = await self._hearth.records.database.read(sums.where(row.day == today).group_by(row.purpose))
        self._tokens.clear()
        for purpose, taken, given in spent:
            self._tokens.labels(purpose, "input").set(taken)
            self._tokens.labels(purpose, "output").set(given)

    def render(self) -> bytes:
        return generate_latest(self._registry)

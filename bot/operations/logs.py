"""Logs: an event name plus fields, on standard error."""

import logging
import sys
from collections.abc import Iterable

import structlog
from structlog.typing import EventDict, Processor

from bot.text.redaction import without_keys


def configure_logs(level: str, *, as_json: bool = False, with_text: bool = False, keys: Iterable[str] = ()) -> None:
    """Set up the logs, as text or as JSON.

    A field named `text` holds people's words, and is left out unless `with_text`. No line ever shows a key.
    """
    known = list(keys)

    def drop_text(_logger: object, _method: str, fields: EventDict) -> EventDict:
        if not with_text:
            fields.pop("text", None)
        return fields

    class Formatter(structlog.stdlib.ProcessorFormatter):
        def format(self, record: logging.LogRecord) -> str:
            return without_keys(super().format(record), known)

    stamps: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    renderer: Processor = (
        structlog.processors.JSONRenderer()
        if as_json
        else structlog.dev.ConsoleRenderer(
            colors=sys.stderr.isatty(), exception_formatter=structlog.dev.plain_traceback
        )
    )
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(processor=renderer, foreign_pre_chain=stamps))
    # Libraries stay at warnings: below that they log whole requests, people's text included.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for package in ("bot", "cogs"):
        logging.getLogger(package).setLevel(level.upper())
    structlog.configure(
        processors=[drop_text, *stamps, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.stdlib.LoggerFactory(),
    )

"""Everything that outlives the process. All SQL is in this package."""

from bot.store.choices import WHOLE_SERVER, Choices, Chosen, Mode
from bot.store.database import STORE_FAILURES, Database, open_database
from bot.store.record import Kind, Record, Source
from bot.store.records import Records
from bot.store.retracted import Retracted
from bot.store.where import among, drawn_from

__all__ = [
    "STORE_FAILURES",
    "WHOLE_SERVER",
    "Choices",
    "Chosen",
    "Database",
    "Kind",
    "Mode",
    "Record",
    "Records",
    "Retracted",
    "Source",
    "among",
    "drawn_from",
    "open_database",
]

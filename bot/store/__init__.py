"""Everything that outlives the process."""

from bot.store.choices import WHOLE_SERVER, Choices, Chosen, Mode
from bot.store.database import STORE_FAILURES, Database, open_database
from bot.store.records import Record, Records, Source, among, drawn_from

__all__ = [
    "STORE_FAILURES",
    "WHOLE_SERVER",
    "Choices",
    "Chosen",
    "Database",
    "Mode",
    "Record",
    "Records",
    "Source",
    "among",
    "drawn_from",
    "open_database",
]

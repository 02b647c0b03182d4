"""Everything that outlives the process."""

from bot.store.database import Database, open_database
from bot.store.records import Record, Records, Source, drawn_from

__all__ = ["Database", "Record", "Records", "Source", "drawn_from", "open_database"]

"""Everything that outlives the process."""

from bot.store.database import Database, open_database
from bot.store.records import Record, Records, Source

__all__ = ["Database", "Record", "Records", "Source", "open_database"]

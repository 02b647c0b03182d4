"""Long-term recall, and who may see what."""

from bot.memory.facts import FACT, Facts
from bot.memory.memory import Memory, recollection
from bot.memory.relationships import LEVELS, Relationships
from bot.memory.search import Search
from bot.memory.summaries import Summaries
from bot.memory.vault import Vault
from bot.memory.visibility import Reach, Visibility

__all__ = [
    "FACT",
    "LEVELS",
    "Facts",
    "Memory",
    "Reach",
    "Relationships",
    "Search",
    "Summaries",
    "Vault",
    "Visibility",
    "recollection",
]

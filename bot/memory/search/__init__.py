"""Finding memories by meaning, words and date, with no call to a language model."""

from bot.memory.search.search import Search

__all__ = ["Search"]

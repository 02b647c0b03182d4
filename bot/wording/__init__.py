"""All wording that members read. People's text is data in these entries, never template."""

from bot.wording.catalogue import BUILT_IN, Catalogue, WordedError, say

__all__ = ["BUILT_IN", "Catalogue", "WordedError", "say"]

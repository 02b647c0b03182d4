"""Handing data over, and getting rid of it."""

from bot.privacy.privacy import Privacy

__all__ = ["Privacy"]

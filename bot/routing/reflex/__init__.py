"""Settling plain small talk with no model call."""

from bot.routing.reflex.reflex import Reflex

__all__ = ["Reflex"]

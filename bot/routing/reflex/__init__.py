"""The local judge: what a line is after, with no model call."""

from bot.routing.reflex.reflex import Reflex

__all__ = ["Reflex"]

"""Weighing a hard request before acting on it."""

from bot.deliberation.deferrals import Deferrals
from bot.deliberation.deliberator import Deliberator, Resolution
from bot.deliberation.evaluators import Evaluators

__all__ = ["Deferrals", "Deliberator", "Evaluators", "Resolution"]

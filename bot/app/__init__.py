"""Building a hearth from the operator's settings, the built-in parts and any extensions."""

from bot.app.assembly import open_hearth
from bot.app.config import Config, load_config
from bot.app.hearth import Hearth

__all__ = ["Config", "Hearth", "load_config", "open_hearth"]

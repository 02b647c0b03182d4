"""Who, if anyone, speaks."""

from bot.attention.attention import Attention
from bot.attention.gate import Gate
from bot.attention.heat import Heat, feel

__all__ = ["Attention", "Gate", "Heat", "feel"]

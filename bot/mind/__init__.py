"""A persona's inner life: what it is busy with, what it thinks, and how it feels."""

from bot.mind.mind import Mind
from bot.mind.mood import in_words
from bot.mind.self_state import SelfStates
from bot.mind.thoughts import Thoughts

__all__ = ["Mind", "SelfStates", "Thoughts", "in_words"]

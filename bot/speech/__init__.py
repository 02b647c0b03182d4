"""From a model's text to posts in a room."""

from bot.speech.cleaning import clean
from bot.speech.notices import Notices
from bot.speech.voice import Voice

__all__ = ["Notices", "Voice", "clean"]

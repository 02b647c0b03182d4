"""How hard to think, and the thinking."""

from bot.judgements.routing import Level
from bot.routing.briefing import Briefing
from bot.routing.classifier import Classifier
from bot.routing.router import Router
from bot.routing.voice_messages import VoiceMessages
from bot.routing.writer import Writer

__all__ = ["Briefing", "Classifier", "Level", "Router", "VoiceMessages", "Writer"]

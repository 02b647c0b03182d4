"""What is going on in each room: recent events, the turn under way, and the record of turns past."""

from bot.scenes.admission import Admission
from bot.scenes.journal import Journal, Reply
from bot.scenes.scene import Scene, Scenes
from bot.scenes.trace import Decision, Trace, Verdict
from bot.scenes.turns import Turn, Turns

__all__ = ["Admission", "Decision", "Journal", "Reply", "Scene", "Scenes", "Trace", "Turn", "Turns", "Verdict"]

"""What is going on in each room: recent events, the turn under way, and the record of turns past."""

from bot.scenes.access import Access
from bot.scenes.admission import Admission
from bot.scenes.afterwork import Afterwork, Learner
from bot.scenes.journal import DECISION, LINE, Journal, Reply
from bot.scenes.proxies import Proxies
from bot.scenes.retractions import Retractions
from bot.scenes.scene import Scene, Scenes
from bot.turns.scheduled import ScheduledTurn, bookmark
from bot.turns.trace import Decision, Evaluation, Trace, Verdict
from bot.turns.turns import Origin, Turn, Turns

Errand, Finding = ScheduledTurn, Evaluation  # as first released

__all__ = [
    "DECISION",
    "LINE",
    "Access",
    "Admission",
    "Afterwork",
    "Decision",
    "Errand",
    "Evaluation",
    "Finding",
    "Journal",
    "Learner",
    "Origin",
    "Proxies",
    "Reply",
    "Retractions",
    "Scene",
    "Scenes",
    "ScheduledTurn",
    "Trace",
    "Turn",
    "Turns",
    "Verdict",
    "bookmark",
]

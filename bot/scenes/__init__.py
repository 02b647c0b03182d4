"""What is going on in each room: recent events, the turn under way, and the record of turns past."""

from bot.scenes.access import Access
from bot.scenes.admission import Admission
from bot.scenes.afterwork import Afterwork, Learner
from bot.scenes.errands import Errand, bookmark
from bot.scenes.journal import DECISION, LINE, Journal, Reply
from bot.scenes.proxies import Proxies
from bot.scenes.retractions import Retractions
from bot.scenes.scene import Scene, Scenes
from bot.scenes.trace import Decision, Finding, Trace, Verdict
from bot.scenes.turns import Origin, Turn, Turns

__all__ = [
    "DECISION",
    "LINE",
    "Access",
    "Admission",
    "Afterwork",
    "Decision",
    "Errand",
    "Finding",
    "Journal",
    "Learner",
    "Origin",
    "Proxies",
    "Reply",
    "Retractions",
    "Scene",
    "Scenes",
    "Trace",
    "Turn",
    "Turns",
    "Verdict",
    "bookmark",
]

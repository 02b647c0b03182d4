"""What is going on in each room: who and what may be heard, recent events, and the record of turns past."""

from bot.scenes.absences import Absences
from bot.scenes.access import Access
from bot.scenes.admission import Admission
from bot.scenes.afterwork import Afterwork, Learner
from bot.scenes.journal import DECISION, LINE, Journal, PostedReply
from bot.scenes.proxies import Proxies
from bot.scenes.retractions import Retractions
from bot.scenes.scene import Scene, Scenes
from bot.scenes.sight import Veil
from bot.turns import Decision, Evaluation, Origin, ScheduledTurn, Trace, Turn, Turns, Verdict
from bot.turns.scheduled import bookmark

Errand, Finding, Reply = ScheduledTurn, Evaluation, PostedReply  # as first released

__all__ = [
    "DECISION",
    "LINE",
    "Absences",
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
    "Veil",
    "Verdict",
    "bookmark",
]

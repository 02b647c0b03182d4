"""Joining the parts through which documents come in."""

from bot.api import HasArchive, Hearth
from bot.knowledge.audiences import Audiences
from bot.knowledge.finding.finder import Finder
from bot.knowledge.shelf import Shelf
from bot.knowledge.sources.adding import Adding
from bot.knowledge.sources.channels import Channels
from bot.knowledge.sources.commands import KnowledgeCommands
from bot.knowledge.sources.following import Following
from bot.knowledge.sources.intake import Intake
from bot.knowledge.sources.mirror import Mirror


def sources_for(hearth: Hearth, shelf: Shelf, finder: Finder) -> KnowledgeCommands:
    audiences, channels = Audiences(hearth.memory.visibility, hearth.casts), None
    if isinstance(hearth.venue, HasArchive):
        mirror = Mirror(hearth.venue.archive, hearth.venue.link_to, shelf, hearth.records, hearth.engine.scenes)
        following = Following(mirror, hearth.venue, hearth.scheduler)
        following.listen(hearth.activity, hearth.notifier)
        channels = Channels(following, audiences)
    intake, adding = Intake(hearth.settings, hearth.venue), Adding(shelf, audiences)
    return KnowledgeCommands(shelf, finder, audiences, intake, adding, channels, hearth.scheduler.clock)

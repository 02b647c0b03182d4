"""Joining the parts of this package, and plugging them into a hearth."""

from bot.api import Connected, Edited, Extension, HasArchive, Hearth, Parts
from bot.app.extensions import BUILT_IN
from bot.knowledge.answering.context import Answering
from bot.knowledge.answering.leads import Leads
from bot.knowledge.answering.samples import Samples
from bot.knowledge.audiences import Audiences
from bot.knowledge.finding.finder import Finder
from bot.knowledge.helping.commands import GapCommands
from bot.knowledge.helping.desk import HelpDesk
from bot.knowledge.helping.gaps import Gaps
from bot.knowledge.helping.judgement import HELP
from bot.knowledge.rulings.catching_up import catch_up
from bot.knowledge.rulings.commands import RulingCommands
from bot.knowledge.rulings.rulings import Rulings
from bot.knowledge.shelf import Shelf
from bot.knowledge.sources.channels import Channels
from bot.knowledge.sources.commands import KnowledgeCommands
from bot.knowledge.sources.following import Following
from bot.knowledge.sources.intake import Intake
from bot.knowledge.sources.mirror import Mirror


def setup(hearth: Hearth) -> Parts:
    scheduler, visibility = hearth.scheduler, hearth.memory.visibility
    shelf, audiences = Shelf(hearth.records, hearth.memory.search), Audiences(visibility, hearth.casts)
    scheduler.soon(shelf.sweep())
    finder, leads = Finder(shelf), Leads()
    channels, intake = _channels(hearth, shelf, audiences), Intake(hearth.settings, hearth.venue)

    rulings = Rulings(shelf, visibility, scheduler.clock)
    moderating = RulingCommands(rulings, hearth.amending, hearth.engine.scenes, hearth.venue)
    hearth.notifier.subscribe(Edited, lambda edited: scheduler.soon(rulings.follow(edited.event)))
    hearth.activity.subscribe(Connected, lambda _: scheduler.soon(catch_up(hearth)))

    gaps = Gaps(hearth, finder)
    desk = HelpDesk(hearth, finder, gaps, leads)
    return Parts(
        commands=[
            KnowledgeCommands(shelf, finder, audiences, intake, channels, scheduler.clock),
            moderating,
            GapCommands(gaps, rulings),
        ],
        context=[Answering(hearth, finder, leads).brief],
        directors=[desk],
        disclosures=[channels.disclose] if channels else [],
        keepers=[moderating.keep_answer],
        learners=[desk.note_gap],
        samplers=[Samples(shelf, visibility, hearth.casts).of],
    )


def _channels(hearth: Hearth, shelf: Shelf, audiences: Audiences) -> Channels | None:
    """Where the front end can read them back."""
    if not isinstance(venue := hearth.venue, HasArchive):
        return None
    mirror = Mirror(venue.archive, venue.link_to, shelf, hearth.records, hearth.engine.scenes)
    following = Following(mirror, hearth)
    following.listen()
    return Channels(following, audiences)


extension = Extension(name=BUILT_IN, setup=setup, judgements=[HELP])

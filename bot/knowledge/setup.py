"""Joining the parts of this package, and plugging them into a hearth."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.api import Connected, Edited, Hearth, Parts
from bot.knowledge.answering.context import Answering
from bot.knowledge.answering.leads import Leads
from bot.knowledge.answering.samples import Samples
from bot.knowledge.finding.finder import Finder
from bot.knowledge.helping.setup import open_desk
from bot.knowledge.rulings.catching_up import catch_up
from bot.knowledge.rulings.commands import RulingCommands
from bot.knowledge.rulings.rulings import Rulings
from bot.knowledge.shelf import Shelf
from bot.knowledge.sources.setup import sources_for


@asynccontextmanager
async def setup(hearth: Hearth) -> AsyncIterator[Parts]:
    shelf = Shelf(hearth.records, hearth.memory.search)
    hearth.scheduler.soon(shelf.sweep())
    finder = Finder(shelf)
    sources = sources_for(hearth, shelf, finder)
    rulings = Rulings(shelf, hearth.memory.visibility, hearth.scheduler.clock)
    moderating = RulingCommands(rulings, hearth.amending, hearth.engine.scenes, hearth.venue)
    hearth.notifier.subscribe(Edited, lambda edited: hearth.scheduler.soon(rulings.follow(edited.event)))
    hearth.activity.subscribe(Connected, lambda _: hearth.scheduler.soon(catch_up(hearth)))
    desk, gaps = open_desk(hearth, finder, rulings, leads := Leads())
    yield Parts(
        context=[Answering(hearth, finder, leads).brief],
        commands=[sources, moderating, gaps],
        directors=[desk],
        learners=[desk.note_gap],
        samplers=[Samples(finder, hearth.memory.visibility, hearth.casts).of],
        keepers=[moderating.keep_answer],
        disclosures=[sources.disclose],
    )

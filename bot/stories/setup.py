"""Joining the parts of this package, and plugging them into a hearth."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from bot.api import Connected, Decided, Erased, Extension, Hearth, Parts, Posted
from bot.app.extensions import BUILT_IN
from bot.clock import DAY
from bot.stories.knowing.presence import Presence
from bot.stories.knowing.whispering import WhisperCommands
from bot.stories.knowing.whispers import Whispers
from bot.stories.log import Log
from bot.stories.players.characters import Characters
from bot.stories.players.commands import PlayerCommands
from bot.stories.players.sheets import Sheets
from bot.stories.replies import Replies
from bot.stories.rights import Rights
from bot.stories.stories import Stories
from bot.stories.table.cues import CueCommands, hand_over
from bot.stories.table.director import StoryDirector
from bot.stories.table.lifetime import LifetimeCommands
from bot.stories.table.role_play import RolePlay
from bot.stories.table.steering import SteeringCommands
from bot.stories.table.wipes import Wipes
from bot.stories.world.chronicle import Chronicle
from bot.stories.world.chronicler import Chronicler
from bot.stories.world.commands import WorldCommands
from bot.stories.world.context import Recollection
from bot.stories.world.exporting import Exports
from bot.stories.world.judgements import CHAPTER
from bot.stories.world.moving import Moves
from bot.stories.world.recap import Recaps
from bot.stories.world.witnesses import WitnessCommands


@asynccontextmanager
async def setup(hearth: Hearth) -> AsyncIterator[Parts]:
    records, notifier = hearth.records, hearth.notifier
    stories, characters = Stories(records), Characters(records)
    log, rights = Log(hearth, stories), Rights(hearth, stories)
    presence, whispers = Presence(hearth), Whispers(hearth)
    for stored in (stories, characters, presence, whispers):
        await stored.load()
    _expire_daily(hearth, stories)

    director, replies = StoryDirector(hearth, stories), Replies(hearth, stories, rights)
    lifetime, wipes = LifetimeCommands(hearth, stories, log, rights), Wipes(hearth, stories, log, rights)
    whispering, moves = WhisperCommands(hearth, whispers), Moves(hearth, stories, rights, characters)
    chronicle = Chronicle(records, log)
    chronicler, recaps = Chronicler(hearth, chronicle), Recaps(hearth, rights, chronicle)

    stories.followers += [presence.follow, whispers.follow, moves.follow]
    log.subscribe(chronicler.follow)
    notifier.subscribe(Decided, director.gather)
    notifier.subscribe(Posted, partial(hand_over, hearth, director))
    notifier.subscribe(Posted, presence.note_retelling)
    notifier.subscribe(Erased, characters.forget)
    notifier.subscribe(Erased, lambda _: chronicle.forget())
    notifier.subscribe(Erased, lambda _: recaps.forget())
    yield Parts(
        commands=[
            lifetime,
            SteeringCommands(hearth, stories, log, rights),
            CueCommands(hearth, stories),
            replies,
            whispering,
            PlayerCommands(hearth, characters, stories),
            WorldCommands(hearth, stories, rights, chronicle, chronicler),
            WitnessCommands(hearth, log, rights, chronicle),
            recaps,
            Exports(records, chronicle),
            moves,
        ],
        context=[
            Recollection(records, stories, chronicle).brief,
            RolePlay(hearth, stories, log).brief,
            replies.set_style,
            whispers.brief,
            Sheets(hearth, characters, stories).brief,
        ],
        directors=[director],
        disclosures=[lifetime.disclose, whispering.disclose],
        namers=[characters.name_on],
        stewards=[replies.is_steward],
        summarised=[lambda room: bool(stories.at(room.id))],
        veils=[presence.missed],
        wrappers={"scene new": wipes.new, "scene undo": wipes.undo},
    )


def _expire_daily(hearth: Hearth, stories: Stories) -> None:
    """From the first connection on."""
    scheduler = hearth.scheduler

    async def expire() -> None:
        scheduler.at(scheduler.clock.now() + DAY, expire)
        await stories.expire(scheduler.clock.now())

    def start(_: Connected) -> None:
        unsubscribe()
        scheduler.soon(expire())

    unsubscribe = hearth.activity.subscribe(Connected, start)


extension = Extension(name=BUILT_IN, setup=setup, judgements=[CHAPTER])

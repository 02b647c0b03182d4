"""Joining the parts that run a scene."""

from functools import partial

from bot.api import Connected, Decided, Hearth, Parts, Posted
from bot.clock import DAY
from bot.stories.log import Log
from bot.stories.rights import Rights
from bot.stories.stories import Stories
from bot.stories.table.cues import CueCommands, hand_over
from bot.stories.table.director import StoryDirector
from bot.stories.table.lifetime import LifetimeCommands
from bot.stories.table.role_play import RolePlay
from bot.stories.table.steering import SteeringCommands
from bot.stories.table.wipes import Wipes


def open_table(hearth: Hearth, stories: Stories, log: Log, rights: Rights) -> Parts:
    scheduler = hearth.scheduler

    async def expire() -> None:
        scheduler.at(scheduler.clock.now() + DAY, expire)
        await stories.expire(scheduler.clock.now())

    def start(_: Connected) -> None:
        unsubscribe()
        scheduler.soon(expire())

    unsubscribe = hearth.activity.subscribe(Connected, start)
    lifetime = LifetimeCommands(hearth, stories, log, rights)
    wipes, director = Wipes(hearth, stories, log, rights), StoryDirector(hearth, stories)
    hearth.notifier.subscribe(Decided, director.gather)
    hearth.notifier.subscribe(Posted, partial(hand_over, hearth, director))
    return Parts(
        commands=[lifetime, SteeringCommands(hearth, stories, rights), CueCommands(hearth, stories)],
        context=[RolePlay(hearth, stories, log).brief],
        directors=[director],
        wrappers={"scene new": wipes.new, "scene undo": wipes.undo},
        disclosures=[lifetime.disclose],
    )

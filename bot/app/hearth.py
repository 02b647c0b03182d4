"""What a front end or an extension holds."""

from dataclasses import dataclass

from bot.app.startup_check import check_at_start
from bot.controls import Controls
from bot.engine import Engine
from bot.llm import Gateway
from bot.memory import Memory
from bot.notifications import Notifier
from bot.personas import Casts
from bot.privacy import Privacy
from bot.scenes.activity import Connected
from bot.scheduler import Scheduler
from bot.settings import Settings
from bot.speech.amending import Amending
from bot.store import Choices, Records
from bot.tools import Toolbox
from bot.traits import Tiers
from bot.venue import Venue


@dataclass(kw_only=True)
class Hearth:
    """A running bot, with all of its parts."""

    settings: Settings
    engine: Engine
    controls: Controls
    venue: Venue
    casts: Casts
    choices: Choices
    gateway: Gateway
    records: Records
    scheduler: Scheduler
    tiers: Tiers
    memory: Memory
    toolbox: Toolbox
    privacy: Privacy
    amending: Amending
    notifier: Notifier
    activity: Notifier  # of all chat, which `notifier`'s listeners are spared
    is_started: bool = False

    async def start(self) -> None:
        """Call once the venue can post."""
        if not self.is_started:
            self.is_started = True
            self.scheduler.soon(check_at_start(self.casts.library, self.records.database, self.toolbox, self.gateway))
            self.scheduler.soon(self.memory.search.start())
            self.scheduler.soon(self.privacy.start())
            self.activity.publish(Connected())
            await self.scheduler.resume(self.venue.serves)

    async def idle(self) -> None:
        """Wait until every turn and its after-work is done."""
        await self.scheduler.idle()

"""The one place where the parts are built and joined."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass

import structlog

from bot.attention import Attention, Gate
from bot.clock import MINUTE, Clock, SystemClock
from bot.controls import Controls, ConversationCommands, InsightCommands, PersonaCommands, RoomCommands, TraitCommands
from bot.engine import Engine
from bot.llm import Gateway, Models, Provider, choose_models, open_gateway
from bot.personas import Casts, Library, load_library
from bot.routing import Briefing, Classifier, Router, Writer
from bot.scenes import Admission, Journal, Scenes
from bot.scheduler import Scheduler
from bot.settings import Settings
from bot.speech import Notices, Voice
from bot.store import Choices, Records, open_database
from bot.tools import BASIC_TOOLS, Toolbox
from bot.traits import Detector, Ledger, Tiers
from bot.venue import Venue

log = structlog.get_logger()

GRACE_SECONDS = 5  # for running turns at shutdown; well inside the ten that Docker allows


@dataclass(frozen=True, slots=True)
class Config:
    settings: Settings
    library: Library
    models: Models


def load_config(settings: Settings) -> Config:
    """Check all that can be checked without connecting to anything."""
    return Config(settings, load_library(settings), choose_models(settings))


@dataclass
class Hearth:
    """What a front end holds."""

    engine: Engine
    controls: Controls
    casts: Casts
    gateway: Gateway
    records: Records
    scheduler: Scheduler
    tiers: Tiers
    is_started: bool = False

    async def start(self) -> None:
        """Call once the venue can post."""
        if not self.is_started:
            self.is_started = True
            self.scheduler.soon(self.gateway.prepare())
            await self.scheduler.resume()

    async def idle(self) -> None:
        """Wait until every turn and its after-work is done."""
        await self.scheduler.idle()


@asynccontextmanager
async def open_hearth(
    config: Config, venue: Venue, clock: Clock | None = None, providers: Mapping[str, Provider] | None = None
) -> AsyncIterator[Hearth]:
    settings, clock = config.settings, clock or SystemClock()
    async with open_database(settings.database_address, settings.data_dir) as database:
        records, choices = Records(database), Choices(database)
        await choices.load()
        scheduler = Scheduler(clock, records)
        async with open_gateway(settings, config.models, database, scheduler, providers) as gateway:
            casts, journal = Casts(config.library, choices), Journal(records)
            lively = await journal.rooms_active_since(clock.now() - 10 * MINUTE)
            scenes = Scenes(venue, Admission(database, choices), scheduler, lively)
            attention = Attention(settings, clock, casts, scenes, journal, Gate(gateway, clock))
            ledger, classifier = Ledger(records, choices, clock), Classifier(gateway, clock, casts, scenes)
            router = Router(
                classifier,
                Briefing(gateway, clock, casts, scenes, ledger),
                Writer(gateway, clock, Toolbox(BASIC_TOOLS)),
                reflective=settings.enable_reflective_mode,
            )
            voice, notices = Voice(venue, clock, scenes), Notices(venue, clock)
            tiers = Tiers(gateway, classifier.accepts)
            afterwork = [] if config.models.is_cautious else [Detector(tiers, ledger, casts, scenes, venue).listen]
            engine = Engine(scenes, attention, router, voice, notices, journal, scheduler, afterwork)
            commands = [
                InsightCommands(casts, scenes, journal, attention, clock),
                ConversationCommands(engine, casts, choices, venue),
                TraitCommands(casts, ledger, None if config.models.is_cautious else classifier.accepts),
                PersonaCommands(casts, choices),
                RoomCommands(casts, choices, engine.turns, clock),
            ]
            log.info(
                "hearth.open",
                data_dir=str(settings.data_dir),
                personas=[persona.name for persona in config.library.personas],
                chat=str(config.models.chat[0]),
                utility=str(config.models.utility[0]),
                cautious=config.models.is_cautious,
            )
            try:
                yield Hearth(engine, Controls(casts, commands), casts, gateway, records, scheduler, tiers)
            finally:
                engine.turns.close()
                await scheduler.close(GRACE_SECONDS)

"""The one place where the parts are built and joined."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

import structlog

from bot.app.startup_check import check_at_start
from bot.attention import Attention, Gate
from bot.attention.scheduled_turns import ScheduledTurns
from bot.clock import MINUTE, Clock, SystemClock
from bot.controls import (
    Controls,
    ConversationCommands,
    DeferredCommands,
    InsightCommands,
    MemoryCommands,
    MoodCommands,
    PersonaCommands,
    PersonaEditingCommands,
    PrivacyCommands,
    RoomCommands,
    TraitCommands,
    UsageCommands,
)
from bot.deliberation import Deferrals, Deliberator, Evaluators
from bot.engine import Engine
from bot.llm import Gateway, Models, Provider, choose_models, open_gateway
from bot.llm.embedder import Embedder
from bot.llm.prices import load_prices
from bot.memory import Facts, Memory, Relationships, Search, Summaries, Vault, Visibility
from bot.memory.lore import Lore
from bot.mind import Mind, SelfStates, Thoughts
from bot.personas import Casts, Library, load_library
from bot.personas.server_personas import ServerPersonas
from bot.privacy import Privacy
from bot.routing import Briefing, Classifier, Router, Writer
from bot.routing.reflex import Reflex
from bot.scenes import Access, Admission, Afterwork, Journal, Learner, Proxies, Retractions, Scenes, Turns
from bot.scheduler import Scheduler
from bot.settings import Settings
from bot.speech import Notices, Voice
from bot.store import Choices, Records, open_database
from bot.tools import MemoryTools, ReminderTools, Toolbox, configured_tools
from bot.tools.mcp import McpTools, Server, load_servers
from bot.traits import Detector, Ledger, Tiers
from bot.venue import Venue

log = structlog.get_logger()

GRACE_SECONDS = 5  # for running turns at shutdown; well inside the ten that Docker allows


@dataclass(frozen=True, slots=True)
class Config:
    settings: Settings
    library: Library
    models: Models
    servers: Mapping[str, Server]


def load_config(settings: Settings) -> Config:
    """Check all that can be checked without connecting to anything."""
    return Config(settings, load_library(settings), choose_models(settings), load_servers(settings.data_dir))


@dataclass
class Hearth:
    """What a front end holds."""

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
    is_started: bool = False

    async def start(self) -> None:
        """Call once the venue can post."""
        if not self.is_started:
            self.is_started = True
            self.scheduler.soon(check_at_start(self.casts.library, self.records.database, self.toolbox, self.gateway))
            self.scheduler.soon(self.memory.search.start())
            self.scheduler.soon(self.privacy.start())
            await self.scheduler.resume(self.venue.serves)

    async def idle(self) -> None:
        """Wait until every turn and its after-work is done."""
        await self.scheduler.idle()


@asynccontextmanager
async def open_hearth(
    config: Config, venue: Venue, clock: Clock | None = None, providers: Mapping[str, Provider] | None = None
) -> AsyncIterator[Hearth]:
    settings = config.settings
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(settings.database_address, settings.data_dir))
        records = Records(database)
        scheduler = Scheduler(clock or SystemClock(), records)
        gateway = await stack.enter_async_context(open_gateway(settings, config.models, database, scheduler, providers))
        toolbox = Toolbox(configured_tools(settings, gateway))
        toolbox.add(await stack.enter_async_context(McpTools(config.servers, scheduler.clock)))
        hearth = await _assemble(config, venue, records, scheduler, gateway, toolbox)
        stack.push_async_callback(scheduler.close, GRACE_SECONDS)
        stack.callback(hearth.engine.turns.close)
        log.info("hearth.open", data_dir=str(settings.data_dir))
        yield hearth


async def _assemble(
    config: Config, venue: Venue, records: Records, scheduler: Scheduler, gateway: Gateway, toolbox: Toolbox
) -> Hearth:
    """From the ground up, in the order in which the packages import each other."""
    settings, database, clock = config.settings, records.database, scheduler.clock
    is_cautious = config.models.is_cautious

    choices = Choices(database)
    access = Access(settings, database)
    server_personas = ServerPersonas(records)
    await choices.load()
    await access.load()
    await server_personas.load()
    casts, journal = Casts(config.library, choices, server_personas), Journal(records, choices)
    lively = await journal.rooms_active_since(clock.now() - 10 * MINUTE)
    scenes = Scenes(venue, Admission(database, choices, access), scheduler, lively)
    turns = Turns(scheduler)

    visibility, relationships = Visibility(database, venue), Relationships(database)
    embedder = Embedder(settings.embedding_model)
    search = Search(records, embedder)
    facts = Facts(records, choices, visibility, relationships, gateway, scheduler)
    summaries = Summaries(records, choices, gateway)
    memory = Memory(records, visibility, search, facts, summaries, relationships, scenes, gateway, choices, scheduler)
    vault = Vault(records, choices, venue, settings.secret_key, settings.data_dir / "secret.key")
    ledger, thoughts = Ledger(records, choices, clock), Thoughts(records, choices, gateway)
    states = SelfStates(database, thoughts, visibility, clock)
    await states.load()
    mind = Mind(
        states, thoughts, visibility, casts, scenes, gateway, clock, settings.enable_thoughts and not is_cautious
    )

    gate = None if is_cautious else Gate(gateway, clock, mind)
    attention = Attention(settings, scheduler, casts, scenes, journal, states, gate)
    errands = ScheduledTurns(venue, casts, attention, turns, clock)
    toolbox.add(
        [*MemoryTools(memory, vault, casts, venue).tools, *ReminderTools(records, scheduler, errands.run).tools]
    )
    deferrals = Deferrals(records, choices, scheduler, venue, errands.run)
    deliberator = Deliberator(Evaluators(gateway, clock, casts), deferrals, toolbox, gateway, casts, scenes, clock)

    classifier = Classifier(gateway, clock, casts, scenes, Reflex(embedder))
    briefing = Briefing(gateway, clock, casts, scenes, ledger, [Lore(casts, scenes).brief, memory.brief, mind.brief])
    writer = Writer(gateway, clock, toolbox, deliberator)
    router = Router(classifier, briefing, writer, venue, settings.enable_reflective_mode, is_cautious)

    tiers = Tiers(gateway, classifier.accepts)
    learners: list[Learner] = [memory.learn, vault.keep, mind.reflect]
    if not is_cautious:
        learners.append(Detector(tiers, ledger, casts, scenes, venue).listen)
    voice, notices = Voice(venue, scheduler, scenes), Notices(venue, clock)
    afterwork, retractions = Afterwork(journal, scheduler, learners), Retractions(journal, scheduler)
    engine = Engine(Proxies(), scenes, attention, turns, router, voice, notices, afterwork, retractions, clock)

    privacy = Privacy(settings, venue, records, choices, server_personas, access, scenes, turns, states, scheduler)
    commands = [
        InsightCommands(casts, scenes, journal, attention, clock),
        ConversationCommands(engine, journal, casts, choices, venue),
        TraitCommands(casts, ledger, None if is_cautious else classifier.accepts, venue),
        MemoryCommands(memory, vault, clock),
        MoodCommands(mind, casts),
        PersonaCommands(casts, choices),
        PersonaEditingCommands(casts, venue, clock, None if is_cautious else classifier.accepts),
        RoomCommands(casts, choices, turns, clock),
        DeferredCommands(deferrals, choices, venue),
        PrivacyCommands(privacy, gateway, casts, toolbox),
        UsageCommands(settings, load_prices(settings.data_dir), database, casts, clock),
    ]
    return Hearth(
        settings,
        engine,
        Controls(casts, access, commands),
        venue,
        casts,
        choices,
        gateway,
        records,
        scheduler,
        tiers,
        memory,
        toolbox,
        privacy,
    )

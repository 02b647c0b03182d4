"""The one place where the parts are built and joined."""

from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name

import structlog

from bot.app.config import Config
from bot.app.extensions import BUILT_IN, Extension, check_names, find_extensions
from bot.app.hearth import Hearth
from bot.app.registry import Registry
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
from bot.controls.lorebooks import LorebookCommands
from bot.controls.oversight import OversightCommands
from bot.controls.server import ServerCommands
from bot.controls.times import TimeCommands
from bot.controls.wiping import Wiping
from bot.deliberation import Deferrals, Deliberator, Evaluators
from bot.engine import Engine
from bot.llm import Gateway, Provider, open_gateway
from bot.llm.embedder import MINILM, Embedder
from bot.llm.media import Transcriber, transcription_service
from bot.llm.providers import real_providers
from bot.llm.remote_embedder import RemoteEmbedder
from bot.memory import Facts, Memory, Relationships, Search, Summaries, Vault, Visibility
from bot.memory.check_ins import CheckIns
from bot.memory.lore import Lore
from bot.memory.lore_by_meaning import LoreByMeaning
from bot.memory.moments import Moments
from bot.memory.search.pace import Pace
from bot.memory.zones import Zones
from bot.mind import Mind, SelfStates, Thoughts
from bot.notifications import Notifier
from bot.personas import Casts
from bot.personas.server_personas import ServerPersonas
from bot.privacy import Privacy
from bot.routing import Briefing, Classifier, Router, VoiceMessages, Writer
from bot.routing.care import Care
from bot.routing.cautious import CautiousPath
from bot.routing.plain_tools import PlainTools
from bot.routing.reflex import Reflex
from bot.routing.reflex.screen import LocalScreen
from bot.routing.surroundings import Surroundings
from bot.scenes import Absences, Access, Admission, Afterwork, Journal, Proxies, Retractions, Scenes
from bot.scheduler import Scheduler
from bot.speech import Notices, Voice
from bot.speech.amending import Amending
from bot.store import Choices, Records, open_database
from bot.store.kinds import CheckIn, ModeratorsAnswer, Reminder
from bot.tools import MemoryTools, ReminderTools, configured_tools
from bot.tools.mcp import McpTools
from bot.traits import Detector, Ledger, Offers, Tiers
from bot.traits.cautious import CautiousTiers
from bot.turns.notifications import Dropped, Edited, Erased
from bot.venue import Venue

log = structlog.get_logger()

GRACE_SECONDS = 5  # for running turns at shutdown; well inside the ten that Docker allows
# Those of our features that need no more than an outside extension has. They import the core, and never it them.
PLUGGED_IN = ("bot.stories.setup:extension", "bot.knowledge.setup:extension", "bot.dashboard.setup:extension")


def plugged_in() -> list[Extension]:
    return [resolve_name(name) for name in PLUGGED_IN]


@asynccontextmanager
async def open_hearth(
    config: Config,
    venue: Venue,
    clock: Clock | None = None,
    providers: Mapping[str, Provider] | None = None,
    *,
    extensions: Iterable[Extension] = (),
) -> AsyncIterator[Hearth]:
    """Build a bot on a venue, and close it when the `async with` ends.

    `providers` stand in for the built-in ones. `extensions` are added to those that are installed.
    """
    settings, registry, notifier = config.settings, Registry(), Notifier()
    check_names(config.library, config.models, extensions := find_extensions(extensions))
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(settings.database_address, settings.data_dir))
        records, choices = Records(database), Choices(database)
        scheduler = Scheduler(clock or SystemClock(), records)
        opening = open_gateway(settings, config.models, database, scheduler, registry.providers, notifier, choices)
        gateway = await stack.enter_async_context(opening)
        embedder = _embedder(config, gateway)
        assembly = _Assembly(config, venue, records, choices, scheduler, gateway, embedder, registry, notifier)
        await assembly.load()
        hearth = assembly.hearth()
        features = assembly.features(hearth)
        providers = real_providers(settings) if providers is None else providers
        basics = Extension(name=BUILT_IN, providers=providers, tools=configured_tools(settings, gateway))
        mcp = Extension(name=BUILT_IN, tools=await stack.enter_async_context(McpTools(config.servers, scheduler.clock)))
        try:
            for extension in (basics, mcp, features, *plugged_in(), *extensions):
                await registry.install(extension, hearth, stack)
            log.info("hearth.open", data_dir=str(settings.data_dir), extensions=[one.name for one in extensions])
            yield hearth
        finally:  # before anything that a running turn may use is closed
            hearth.engine.turns.close()
            await embedder.aclose()  # so that nothing waits for a slow server
            await scheduler.close(GRACE_SECONDS)
            await hearth.engine.afterwork.close()


def _embedder(config: Config, gateway: Gateway) -> Embedder:
    if model := config.models.embedding:  # the reflex was trained on MiniLM, and reads lines that nobody answers
        return RemoteEmbedder(model, config.settings, gateway.budget, local=MINILM)
    return Embedder(config.settings.embedding_model)


@dataclass
class _Assembly:
    config: Config
    venue: Venue
    records: Records
    choices: Choices
    scheduler: Scheduler
    gateway: Gateway
    embedder: Embedder
    registry: Registry
    notifier: Notifier

    def __post_init__(self) -> None:
        """The parts that several others share, from the ground up."""
        records, choices, gateway, hooks = self.records, self.choices, self.gateway, self.registry.hooks
        self.settings, self.clock = self.config.settings, self.scheduler.clock
        self.is_cautious = self.config.models.is_cautious

        self.casts = Casts(self.config.library, choices, ServerPersonas(records))
        self.access = Access(self.settings, records.database)
        admission = Admission(records.database, choices, self.access, hooks.namers)
        self.scenes = Scenes(self.venue, admission, self.scheduler, records.retracted, hooks.veils)
        self.journal = Journal(records, choices)
        self.retractions = Retractions(self.journal, self.scenes, self.scheduler, self.notifier)

        self.visibility = Visibility(records.database, self.venue)
        self.zones = Zones(records, choices)
        self.check_ins = CheckIns(records, self.zones, self.scheduler)
        self.ledger = Ledger(records, choices, self.clock)
        self.thoughts = Thoughts(records, choices, gateway)
        self.states = SelfStates(records.database, self.thoughts, self.visibility, self.clock)
        may_think = self.settings.enable_thoughts and not self.is_cautious
        self.mind = Mind(
            self.states, self.thoughts, self.visibility, self.casts, self.scenes, gateway, self.clock, may_think
        )

        self.deferrals = Deferrals(records, choices, self.scheduler, self.venue)
        self.reflex = Reflex(self.embedder.local)
        self.classifier = Classifier(gateway, self.clock, self.casts, self.scenes, self.reflex, hooks.samplers)
        local, accepts = LocalScreen(self.reflex), self.classifier.accepts
        self.trait_screen = local.accepts_trait if self.is_cautious else accepts
        self.fact_screen = local.accepts_fact if self.is_cautious else partial(accepts, kind="fact")
        self.persona_screen = None if self.is_cautious else partial(accepts, kind="persona")
        self.offers = Offers(records, self.ledger, self.trait_screen, self.casts, self.venue, self.scheduler)
        self.notifier.subscribe(Erased, self.offers.withdraw)

    async def load(self) -> None:
        for stored in (self.choices, self.access, self.casts.server_personas, self.states, self.offers):
            await stored.load()
        self.scenes.lively |= await self.journal.rooms_active_since(self.clock.now() - 10 * MINUTE)

    def hearth(self) -> Hearth:
        engine = self._engine()
        self._handle_timers(engine)
        return Hearth(
            settings=self.settings,
            engine=engine,
            controls=Controls(self.casts, self.access, ()),
            venue=self.venue,
            casts=self.casts,
            choices=self.choices,
            gateway=self.gateway,
            records=self.records,
            scheduler=self.scheduler,
            tiers=Tiers(self.gateway, self.classifier.accepts),
            memory=self._memory(),
            toolbox=self.registry.toolbox,
            privacy=self._privacy(engine),
            amending=Amending(self.venue, self.casts, self.scenes, self.journal, engine.afterwork, self.notifier),
            notifier=self.notifier,
            activity=self.scenes.activity,
        )

    def _engine(self) -> Engine:
        venue, scenes, scheduler, notifier = self.venue, self.scenes, self.scheduler, self.notifier
        notices, service = Notices(venue, self.clock, notifier), transcription_service(self.settings)
        notifier.subscribe(Dropped, lambda dropped: scheduler.soon(notices.turned_away(dropped)))
        transcriber = Transcriber(service, self.gateway.budget) if service else None
        return Engine(
            proxies=Proxies(),
            scenes=scenes,
            attention=self._attention(),
            router=self._router(),
            voice=Voice(venue, scheduler, scenes, notifier),
            notices=notices,
            afterwork=Afterwork(self.journal, scheduler, self.registry.hooks.learners, notifier),
            retractions=self.retractions,
            scheduler=scheduler,
            notifier=notifier,
            voice_messages=VoiceMessages(transcriber, scenes, venue, self.clock),
            absences=Absences(venue, scenes, self.retractions, self.journal, self.records, scheduler),
            budget=self.gateway.budget,
            most_turns=(self.settings.max_model_calls + 1) // 2,  # a classifier and a reply run side by side
        )

    def _attention(self) -> Attention:
        return Attention(
            settings=self.settings,
            scheduler=self.scheduler,
            casts=self.casts,
            scenes=self.scenes,
            journal=self.journal,
            states=self.states,
            gate=None if self.is_cautious else Gate(self.gateway, self.clock, self.mind),
            adapters=self.registry.adapters,
            notifier=self.notifier,
            venue=self.venue,
            directors=self.registry.directors,
        )

    def _router(self) -> Router:
        gateway, clock, casts, scenes, toolbox = (
            self.gateway,
            self.clock,
            self.casts,
            self.scenes,
            self.registry.toolbox,
        )
        deliberator = Deliberator(Evaluators(gateway, clock), self.deferrals, toolbox, gateway, casts, scenes, clock)
        briefing = Briefing(gateway, clock, casts, scenes, self.ledger, self.registry.hooks.context)
        writer = Writer(gateway, clock, toolbox, deliberator)
        is_reflective, care = self.settings.enable_reflective_mode, Care(clock, casts, scenes)
        plain_tools = PlainTools(toolbox, self.zones, scenes, clock) if is_reflective else None
        cautious = CautiousPath(briefing, writer, care, plain_tools) if self.is_cautious else None
        return Router(
            self.classifier, briefing, writer, scenes, self.venue, self.notifier, is_reflective, cautious, care
        )

    def _handle_timers(self, engine: Engine) -> None:
        scheduled = ScheduledTurns(
            self.venue, self.casts, engine.attention, engine.turns, self.scheduler, self.check_ins, self.is_cautious
        )
        self.scheduler.on_timer(CheckIn.kind, scheduled.check_in)
        self.scheduler.on_timer(Reminder.kind, scheduled.remind)
        self.scheduler.on_timer(ModeratorsAnswer.kind, scheduled.pass_on)

    def _memory(self) -> Memory:
        records, choices, gateway, scheduler = self.records, self.choices, self.gateway, self.scheduler
        visibility, relationships = self.visibility, Relationships(records.database)
        search = Search(records, self.embedder, Pace(scheduler.seconds_idle))
        summaries = Summaries(records, choices, gateway, self.registry.hooks.summarised)
        facts = Facts(records, choices, visibility, relationships, gateway, scheduler, self.check_ins)
        memory = Memory(
            records,
            visibility,
            search,
            facts,
            summaries,
            relationships,
            self.scenes,
            self.retractions,
            gateway,
            choices,
        )
        self.notifier.subscribe(Edited, lambda edited: scheduler.soon(memory.relearn(edited.event)))
        return memory

    def _privacy(self, engine: Engine) -> Privacy:
        return Privacy(
            settings=self.settings,
            venue=self.venue,
            records=self.records,
            choices=self.choices,
            server_personas=self.casts.server_personas,
            access=self.access,
            scenes=self.scenes,
            turns=engine.turns,
            afterwork=engine.afterwork,
            states=self.states,
            scheduler=self.scheduler,
            notifier=self.notifier,
            budget=self.gateway.budget,
        )

    def features(self, hearth: Hearth) -> Extension:
        """What plugs into the hearth as an extension would, but needs more than one is given."""
        records, gateway, clock, casts, scenes = self.records, self.gateway, self.clock, self.casts, self.scenes
        memory, settings = hearth.memory, self.settings
        vault = Vault(records, self.choices, self.venue, settings.secret_key, settings.data_dir / "secret.key")
        heeding = CautiousTiers(gateway, self.trait_screen, self.reflex.judge) if self.is_cautious else hearth.tiers
        detector = Detector(heeding, self.ledger, casts, scenes, self.venue, self.offers)
        surroundings = Surroundings(gateway, clock, casts, scenes, self.zones, hearth.toolbox)
        moments = Moments(self.zones, scenes, clock)
        meaning = LoreByMeaning(self.embedder, Pace(self.scheduler.seconds_idle))
        records.database.closing.push_async_callback(meaning.aclose)
        lore = Lore(casts, scenes, meaning, moments)
        lore.prepare()
        return Extension(
            name=BUILT_IN,
            tools=[
                *MemoryTools(memory, vault, casts, self.venue, self.fact_screen).tools,
                *ReminderTools(records, self.scheduler, self.zones).tools,
            ],
            context=[lore.brief, memory.brief, self.mind.brief, surroundings.brief, moments.brief],
            learners=[memory.learn, vault.keep, self.mind.reflect, detector.listen],
            commands=self._commands(hearth, vault, moments),
        )

    def _commands(self, hearth: Hearth, vault: Vault, moments: Moments) -> list[object]:
        settings, venue, choices, casts, clock = self.settings, self.venue, self.choices, self.casts, self.clock
        engine, memory, gateway, hooks = hearth.engine, hearth.memory, self.gateway, self.registry.hooks
        lorebooks = LorebookCommands(casts, venue, clock, self.persona_screen, gateway.prompt_tokens)
        return [
            InsightCommands(casts, self.scenes, self.journal, engine.attention, clock),
            ConversationCommands(engine, self.journal, casts, choices, venue, hooks.stewards, moments=moments),
            Wiping(engine, choices, venue),
            TraitCommands(casts, self.ledger, self.trait_screen, venue, self.offers, trusts_managers=self.is_cautious),
            MemoryCommands(memory, vault, clock, self.fact_screen),
            TimeCommands(self.zones, self.check_ins, clock, hears_plans=not self.is_cautious),
            MoodCommands(self.mind, casts),
            PersonaCommands(casts, choices),
            PersonaEditingCommands(casts, venue, clock, self.persona_screen, lorebooks),
            lorebooks,
            RoomCommands(casts, choices, engine.turns, clock, self.registry.directors),
            DeferredCommands(self.deferrals, choices, venue, hooks.keepers),
            PrivacyCommands(hearth.privacy, gateway, casts, hearth.toolbox, hooks.disclosures),
            UsageCommands(settings, gateway.budget.prices, self.records.database, casts, clock, gateway.budget),
            ServerCommands(settings, casts, choices, gateway.budget),
            OversightCommands(memory, casts, clock),
        ]

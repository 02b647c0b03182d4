"""The import paths that a release offered, and where each now leads. Nothing is imported until it is asked for."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "bot.chatlogs": "bot.files.chatlogs",
    "bot.cli.examining": "bot.cli.doctor_checks",
    "bot.cli.examining_models": "bot.cli.doctor_models",
    "bot.controls.panel": "bot.controls.dispatcher",
    "bot.controls.studio": "bot.controls.persona_editing",
    "bot.deliberation.actions": "bot.judgements.deliberation",
    "bot.errands": "bot.attention.scheduled_turns",
    "bot.files.finding": "bot.files.locating",
    "bot.findings": "bot.operations.checks",
    "bot.health": "bot.operations.health",
    "bot.llm.complaints": "bot.llm.error_parsing",
    "bot.llm.lanes": "bot.llm.fair_limiter",
    "bot.llm.patience": "bot.llm.timeouts",
    "bot.logs": "bot.operations.logs",
    "bot.memory.search.shelf": "bot.store.index",
    "bot.memory.search.shelves": "bot.memory.search.search",
    "bot.memory.search.words": "bot.text.words",
    "bot.metrics": "bot.operations.metrics",
    "bot.personas.homemade": "bot.personas.server_personas",
    "bot.redaction": "bot.text.redaction",
    "bot.replay": "bot.operations.replay",
    "bot.scenes.errands": "bot.turns.scheduled",
    "bot.scenes.trace": "bot.turns.trace",
    "bot.scenes.turns": "bot.turns.turns",
    "bot.topics": "bot.text.topics",
    "bot.waking": "bot.app.startup_check",
    "cogs.examining": "cogs.doctor_checks",
}
# What a moved module held under another name.
RENAMED = {
    "bot.controls.studio": {"StudioCommands": "PersonaEditingCommands"},
    "bot.errands": {"Errands": "ScheduledTurns"},
    "bot.findings": {"Finding": "CheckResult"},
    "bot.llm.lanes": {"Lanes": "FairLimiter"},
    "bot.memory.search.shelf": {"Shelf": "Index"},
    "bot.memory.search.shelves": {"Shelves": "Search"},
    "bot.personas.homemade": {"Homemade": "ServerPersonas"},
    "bot.scenes.errands": {"Errand": "ScheduledTurn"},
    "bot.scenes.trace": {"Finding": "Evaluation"},
    "bot.waking": {"wake_up": "check_at_start"},
}


class _OldPaths:
    """A finder and loader that answers an old path with the very module that is now elsewhere."""

    def find_spec(self, name: str, _path: Sequence[str] | None, _target: object = None, /) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, stand_in: ModuleType) -> None:
        module = sys.modules[stand_in.__name__] = import_module(MOVED[stand_in.__name__])
        for old, new in RENAMED.get(stand_in.__name__, {}).items():
            setattr(module, old, getattr(module, new))


def keep_old_paths() -> None:
    sys.meta_path.append(_OldPaths())

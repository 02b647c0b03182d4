"""The check at start. It makes no paid call, and ends in one line of the log."""

import asyncio

import structlog

from bot.llm import Gateway
from bot.personas import Library
from bot.store import Database
from bot.tools import Toolbox

log = structlog.get_logger()


async def check_at_start(library: Library, database: Database, toolbox: Toolbox, gateway: Gateway) -> None:
    own = gateway.usable(spec for persona in library.personas for spec in persona.own_models)
    models = list(dict.fromkeys([*gateway.models.chat, *gateway.models.utility, *own]))
    faults = await asyncio.gather(*map(gateway.fault_of, models))
    is_empty = await database.is_empty()
    (log.warning if any(faults) else log.info)(
        "hearth.awake",
        personas=", ".join(persona.name for persona in library.personas),
        store=f"{database.engine.dialect.name}, {'empty' if is_empty else 'in use'}",
        tools=", ".join(tool.spec.name for tool in toolbox),
        models=", ".join(f"{model} ({fault or 'reachable'})" for model, fault in zip(models, faults, strict=True)),
        cautious=gateway.models.is_cautious,
    )

"""Seeing how lines would be routed, without answering them."""

import asyncio
import json
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.startup import started
from bot.errors import ConfigError
from bot.events import Author, Event
from bot.settings import Settings

if TYPE_CHECKING:
    from bot.app import Hearth
    from bot.turns import Route


def route(
    no_model: Annotated[
        bool, typer.Option("--no-model", help="Use only the built-in classifier (the reflex), which needs no key.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object for each line.")] = False,
) -> None:
    """For each line of standard input, show its route, and whether it asks a persona to behave differently."""
    with started() as settings:
        asyncio.run((_by_reflex if no_model else _with_models)(settings, as_json=as_json))


async def _by_reflex(settings: Settings, *, as_json: bool) -> None:
    from bot.llm.embedder import MINILM, Embedder
    from bot.llm.models import find_embedding_model
    from bot.personas import load_library
    from bot.routing.reflex import Reflex
    from bot.turns import Route

    names = [name for persona in load_library(settings).personas for name in persona.names]
    await (embedder := Embedder(MINILM if find_embedding_model(settings) else settings.embedding_model)).load()
    if not (reflex := Reflex(embedder)).is_ready:
        raise ConfigError(
            f"The reflex cannot run on EMBEDDING_MODEL={settings.embedding_model}. "
            "It needs the default model, which is downloaded once."
        )
    for text in _lines():
        local = await reflex.judge(text, names)
        _show(Route.by_reflex(local), has_request=local.is_request, as_json=as_json)


async def _with_models(settings: Settings, *, as_json: bool) -> None:
    from bot.app import load_config, open_hearth
    from bot.cli.terminal_venue import TerminalVenue
    from bot.llm import ModelError

    async with open_hearth(load_config(settings), TerminalVenue(settings.data_dir)) as hearth:
        await hearth.memory.search.embedder.load()
        for number, text in enumerate(_lines(), 1):
            try:
                found, has_request = await _ask(hearth, text)
            except ModelError as error:
                raise ConfigError(f"Line {number}: {error}. Check UTILITY_MODEL, or use --no-model.") from None
            _show(found, has_request=has_request, as_json=as_json)


async def _ask(hearth: "Hearth", text: str) -> tuple["Route", bool]:
    from bot.cli.terminal_venue import ROOM
    from bot.judgements.routing import Level
    from bot.turns import Route, Trace, Turn

    if not text:
        return Route(Level.SIMPLE), False
    event = Event(id="route", room=ROOM, author=Author(id="route", name="member"), at=time.time(), text=text)
    turn = Turn([event], Trace((event.id,), event.at, ()), is_prompted=False)
    found = await hearth.engine.router.classifier.route(turn, may_guess=False)
    if hearth.gateway.models.is_cautious or not _reaches_tier_1(found):
        return found, found.local.is_request
    return found, (await hearth.tiers.hunch(text, turn.tag("traits"))).has_request


def _reaches_tier_1(found: "Route") -> bool:
    from bot.judgements.routing import Level

    return found.may_be_request and found.level is not Level.MANIPULATION


def _lines() -> Iterator[str]:
    return (line.strip() for line in sys.stdin)


def _show(found: "Route", *, has_request: bool, as_json: bool) -> None:
    may_be_request = _reaches_tier_1(found)
    verdict = {
        "complexity": found.level,
        "intents": found.intents,
        "has_request": has_request and may_be_request,
        "may_be_request": may_be_request,
        "tool": found.local.tool,
        "is_settled": found.is_small_talk,
    }
    notes = [
        found.is_small_talk and "settled by the reflex",
        found.local.tool and f"tool: {found.local.tool}",
        found.intents and f"intents: {', '.join(found.intents)}",
        may_be_request and ("a request" if has_request else "may be a request"),
    ]
    typer.echo(json.dumps(verdict) if as_json else " · ".join([found.level, *(str(note) for note in notes if note)]))

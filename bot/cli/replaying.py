"""`hearthside replay`: tune when personas speak without annoying a server."""

import asyncio
import json
import shutil
from bisect import bisect_right
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.startup import started
from bot.errors import ConfigError
from bot.events import Room
from bot.files import find_yaml
from bot.settings import Settings

if TYPE_CHECKING:
    from bot.operations.replay import Replayed

REGULAR_LINES = 10


def replay(
    logs: Annotated[
        list[Path], typer.Argument(help="JSON Lines of id, ts, author and text, or DiscordChatExporter JSON.")
    ],
    profile: Annotated[list[str] | None, typer.Option(help="A profile to try. Repeat it to compare.")] = None,
    model: Annotated[bool, typer.Option(help="Ask the utility model who should speak, which costs tokens.")] = True,
    as_each: Annotated[
        bool, typer.Option("--as-each", help="Let each author of ten lines stand for a persona.")
    ] = False,
    plot: Annotated[Path | None, typer.Option(help="Draw temperatures and posts into this PNG file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON line for each persona and message.")] = False,
) -> None:
    """Show how often each persona would speak in a chat log, why, and at what cost."""

    async def run(settings: Settings) -> None:
        drawn = []
        async for log, result, ids in _replays(settings, logs, profile or [None], use_model=model, as_each=as_each):
            typer.echo("\n".join(_rows(log, result, ids)) if as_json else _report(log, result), nl=bool(result.lines))
            if plot:
                drawn.append(result)
        if plot:
            _draw(drawn, plot)

    if plot and len(logs) > 1:
        raise typer.BadParameter("A picture shows one log. Give just one.", param_hint="--plot")
    with started() as settings:
        asyncio.run(run(settings))


async def _replays(
    settings: Settings, logs: Sequence[Path], profiles: Sequence[str | None], *, use_model: bool, as_each: bool
) -> AsyncIterator[tuple[Path, "Replayed", Mapping[str, object]]]:
    from bot.app import Config
    from bot.files.chatlogs import read_log
    from bot.llm import Models, choose_models
    from bot.operations.replay import replay
    from bot.personas import Persona, load_library

    library = load_library(settings)
    if unknown := {name for name in profiles if name and name not in library.profiles}:
        raise ConfigError(f"There is no profile {min(unknown)!r}. There are: {', '.join(library.profiles)}.")
    models = choose_models(settings) if use_model else Models(chat=(), utility=(), is_cautious=False)
    if models.is_cautious:
        typer.echo("The utility model is too weak to be asked, so this runs as with --no-model.", err=True)
    with TemporaryDirectory() as scratch:
        for file in ("endpoints", "quirks", "prices"):  # a persona's gate may have its own model; money, a limit
            if kept := find_yaml(settings.data_dir, file):
                shutil.copy(kept, scratch)
        settings = settings.model_copy(update={"data_dir": Path(scratch), "database_url": None})
        for path in logs:
            log = read_log(path, Room(id="log", server="log", name=path.stem))
            if not log.events:
                raise ConfigError(f"{path}: holds no messages.")
            authors = Counter(event.author.label for event in log.events)
            for author in [name for name, lines in authors.items() if lines >= REGULAR_LINES] if as_each else [None]:
                cast = (
                    replace(library, personas=(Persona.model_construct(name=author, id=author),)) if author else library
                )
                for name in profiles:
                    config, asks = Config(settings, cast, models, {}), use_model and not models.is_cautious
                    yield path, await replay(config, log.events, use_model=asks, profile=name, stand_in=author), log.ids


def _rows(log: Path, result: "Replayed", ids: Mapping[str, object]) -> list[str]:
    return [
        json.dumps(
            {
                "log": log.name,
                "persona": persona.name,
                "profile": result.cast.profiles[persona.id].name,
                "id": ids[event.id],
                "speak": (event.id, persona.id) in result.spoke,
                "candidate": (event.id, persona.id) in result.asked,
            }
        )
        for event in result.lines
        for persona in result.cast
    ]


def _report(log: Path, result: "Replayed") -> str:
    profile, total = next(iter(result.cast.profiles.values())).name, max(len(result.lines), 1)
    lines = [f"{log.name}: {len(result.lines)} messages, {profile} profile"]
    for persona in result.cast:
        why = Counter(one.adapter for (_, key), one in result.spoke.items() if key == persona.id)
        gated = sum(pair[1] == persona.id and pair not in result.spoke for pair in result.asked)
        reasons = ", ".join(f"{count} by {adapter}" for adapter, count in why.most_common())
        spoke = f"speaks on {why.total()} ({why.total() / total:.1%}){': ' if reasons else ''}{reasons}"
        lines.append(f"  {persona.name} {spoke}; the model would be asked about {gated} more")
    turns = len({event for event, _ in result.spoke})
    lines.append(
        f"  Calls: {result.gate_calls} on who speaks, {len(result.spoke)} replies, and up to {2 * turns} to judge them"
    )
    return "\n".join(lines)


def _draw(results: Sequence["Replayed"], path: Path) -> None:
    from bot.controls.chart import POINTS, Row, draw_heat

    rows, span = [], 1.0
    for result in results:
        times = [at for at, _ in result.temperatures]
        span = max(times[-1] - times[0], 1)
        moments = [times[0] + span * step / POINTS for step in range(POINTS + 1)]
        samples = [(then, *result.temperatures[bisect_right(times, then) - 1]) for then in moments]
        for persona in result.cast:
            profile = result.cast.profiles[persona.id]
            cooled = [
                max(min(heat[persona.id], 0.1), heat[persona.id] - profile.decay_rate * (then - at))
                for then, at, heat in samples
            ]
            posts = [(at - times[0]) / span for at, key in result.posts if key == persona.id]
            rows.append(Row(f"{persona.name}, {profile.name} profile", profile.activation_threshold, cooled, posts))
    try:
        path.write_bytes(draw_heat(rows, [f"{span / 60 * quarter / 4:.0f} min" for quarter in range(5)]))
    except OSError as error:
        raise ConfigError(f"{path}: cannot be written ({error.strerror}).") from None

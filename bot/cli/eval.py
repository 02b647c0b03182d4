"""Finding out how well a model makes each of the bot's judgements."""

import asyncio
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.startup import started
from bot.errors import ConfigError
from bot.settings import Settings

if TYPE_CHECKING:
    from bot.cli.scorecard import Scorecard
    from bot.judgements.judgement import Judgement


def evaluate(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="JUDGEMENT", help="What to score, such as gate (who speaks). By default, all."),
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Written as in UTILITY_MODEL, which is the default.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="The most examples for each judgement.")] = None,
    at_once: Annotated[int, typer.Option(min=1, help="How many examples to send to the model at once.")] = 4,
    as_json: Annotated[bool, typer.Option("--json", help="The scorecard with every answer, as JSON.")] = False,
) -> None:
    """Score a model on the bot's judgements, with cost and advice. All of them take about 300,000 tokens."""
    with started() as settings:
        card = asyncio.run(_score_all(_with_model(settings, model), _chosen(names or ()), limit, at_once))
        typer.echo(json.dumps(card.as_json()) if as_json else card.as_text())
        if card.outage:
            raise ConfigError(
                f"Scoring stopped: {card.outage}. Check the model's name, its server and the daily limits."
            )


def _chosen(names: Sequence[str]) -> list["Judgement[Any, Any]"]:
    from bot.app.assembly import plugged_in
    from bot.app.extensions import find_extensions
    from bot.judgements import JUDGEMENTS

    def bare(name: str) -> str:
        return re.sub(r"[ _-]", "", name.casefold())

    offered = [*JUDGEMENTS, *(one for extension in plugged_in() for one in extension.judgements)]
    for extension in find_extensions():
        offered += [replace(one, name=f"{extension.name}.{one.name}") for one in extension.judgements]
    known = {bare(one.name): one for one in offered}
    if unknown := [name for name in names if bare(name) not in known]:
        choices = ", ".join(re.sub("[ _]", "-", one.name) for one in offered)
        raise ConfigError(f"There is no judgement called {unknown[0]!r}. Choose from: {choices}.")
    return [known[name] for name in dict.fromkeys(map(bare, names)) or known]


def _with_model(settings: Settings, spec: str | None) -> Settings:
    from bot.llm.models import find_model

    if spec is None:
        return settings
    if "," in spec:
        raise ConfigError(f"--model is {spec!r}, but one model is scored at a time.")
    only = (str(find_model(spec, settings, "--model")),)
    return settings.model_copy(update={"chat_model": only, "utility_model": only})


async def _score_all(
    settings: Settings, judgements: Sequence["Judgement[Any, Any]"], limit: int | None, at_once: int
) -> "Scorecard":
    from rich.console import Console
    from rich.progress import Progress

    from bot.app.extensions import installed_providers
    from bot.cli.scorecard import Scorecard
    from bot.judgements.scoring import sample, score
    from bot.llm.prices import load_prices
    from bot.llm.providers import real_providers
    from bot.llm.standalone import open_models

    prices, samples = load_prices(settings.data_dir), [sample(one, limit) for one in judgements]
    async with open_models(settings, real_providers(settings) | installed_providers()) as gateway:
        model = gateway.models.utility[0]
        card = Scorecard(str(model), prices.models.get(str(model)), gateway.models.is_cautious)
        await gateway.fault_of(model)  # which loads it, so that no call is timed with that
        with Progress(console=Console(stderr=True), transient=True) as progress:
            bar = progress.add_task("", total=sum(map(len, samples)))
            for judgement, examples in zip(judgements, samples, strict=True):
                progress.update(bar, description=judgement.name)
                card.scores.append(
                    await score(gateway, judgement, examples, at_once=at_once, on_each=lambda: progress.advance(bar))
                )
                if card.outage:
                    break
    return card

"""Finding out whether the utility model is good enough to change traits."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.progress import progress_bar
from bot.cli.startup import started
from bot.errors import ConfigError
from bot.settings import Settings

if TYPE_CHECKING:
    from bot.traits.scoring import Example, Outcome

traits = typer.Typer(help="Tools for the traits that personas learn.", no_args_is_help=True)


@traits.command()
def score(
    at_once: Annotated[int, typer.Option(min=1, help="How many examples to send to the model at once.")] = 4,
    as_json: Annotated[bool, typer.Option("--json", help="Every outcome, one JSON object a line.")] = False,
) -> None:
    """Score UTILITY_MODEL on requests and near misses. Takes about 200,000 tokens, and changes no trait."""
    with started() as settings:
        outcomes = asyncio.run(_score_all(settings, at_once))
    typer.echo("\n".join(json.dumps(asdict(one)) for one in outcomes) if as_json else report(outcomes))


async def _score_all(settings: Settings, at_once: int) -> list["Outcome"]:
    from bot.app import load_config, open_hearth
    from bot.cli.terminal_venue import TerminalVenue
    from bot.llm import ModelError
    from bot.traits import scoring

    config, examples, slots = load_config(settings), scoring.load_examples(), asyncio.Semaphore(at_once)

    async def one(example: "Example") -> "Outcome":
        async with slots:
            outcome = await scoring.score(hearth.tiers, example)
        advance(1)
        return outcome

    async with open_hearth(config, TerminalVenue(settings.data_dir)) as hearth:
        with progress_bar(str(config.models.utility[0]), len(examples)) as advance:
            try:
                async with asyncio.TaskGroup() as group:
                    tasks = [group.create_task(one(example)) for example in examples]
            except* ModelError as errors:
                raise ConfigError(
                    f"Scoring stopped: {errors.exceptions[0]}. Check UTILITY_MODEL, its server and the daily limits."
                ) from None
    return [task.result() for task in tasks]


def report(outcomes: Sequence["Outcome"]) -> str:
    lines = [
        f"{'Changed' if one.guarded else 'Offered' if one.offered else 'Missed '} {one.example.text!r} ({one.detail})"
        for one in outcomes
        if one.offered or one.guarded != one.example.is_request
    ]
    defining = [one for one in outcomes if one.example.group == "defining"]
    for title, some in (("All examples", outcomes), ("Defining", defining)):
        lines += ["", f"{title:<18}{'False changes':<20}Missed requests"]
        for label, verdicts in (
            ("First step only", [(one.example.is_request, one.alone) for one in some]),
            ("Every step", [(one.example.is_request, one.guarded) for one in some]),
        ):
            false = _share([found for is_request, found in verdicts if not is_request])
            missed = _share([not found for is_request, found in verdicts if is_request])
            lines.append(f"  {label:<16}{false:<20}{missed}")
    return "\n".join(lines).strip()


def _share(errors: Sequence[bool]) -> str:
    return f"{sum(errors)}/{len(errors)} ({sum(errors) / len(errors):.1%})"

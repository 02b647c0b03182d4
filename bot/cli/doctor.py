"""The command that tries everything that the bot depends on."""

import asyncio
from collections.abc import AsyncIterator

import typer

from bot.cli.startup import accept_any_text, keys_in
from bot.errors import ConfigError
from bot.operations.checks import CheckResult
from bot.operations.logs import configure_logs
from bot.settings import Settings, read_settings
from bot.text.redaction import without_keys

COLORS = {"ok": "green", "note": "yellow", "FAIL": "red"}


def doctor() -> None:
    """Try the files, Discord, the database, the tools and each model, and say how to mend what fails.

    It asks each model four short questions, which costs a few tokens. Exits with status 1 if anything fails.
    """
    accept_any_text()
    try:
        settings, bad_settings = read_settings()
    except ConfigError as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from None
    keys = keys_in(settings)
    configure_logs("error", as_json=False, with_text=False, keys=keys)
    typer.echo("Each model is asked four short questions, which costs a few tokens.\n")
    if failures := asyncio.run(_report(_examine(settings, is_as_written=not bad_settings), keys)):
        typer.echo(f"\n{failures} failed.")
        raise typer.Exit(1)
    typer.echo("\nNothing failed.")


async def _examine(settings: Settings, *, is_as_written: bool) -> AsyncIterator[CheckResult]:
    from bot.cli.doctor_checks import examine_database, examine_mcp, examine_tools
    from bot.cli.doctor_models import examine_models
    from bot.cli.file_problems import file_problems
    from cogs.doctor_checks import examine_discord

    for problem in (problems := file_problems()):
        yield CheckResult("FAIL", "Files", problem)
    if not problems:
        yield CheckResult("ok", "Files", "all valid")
    parts = {"Discord": examine_discord, "Database": examine_database, "Tools": examine_tools, "MCP": examine_mcp}
    if is_as_written:
        parts["Models"] = examine_models
    else:  # with the default in place of a mistyped address, a key would go to a server that it is not for
        yield CheckResult("note", "Models", "Not tried. Mend the settings first.")
    for subject, examine in parts.items():
        try:
            async for result in examine(settings):
                yield result
        except ConfigError as error:
            yield CheckResult("FAIL", subject, str(error))


async def _report(results: AsyncIterator[CheckResult], keys: list[str]) -> int:
    """Print each as it comes, and return how many failed."""
    failures, file_faults = 0, set()
    async for verdict, subject, text in results:
        if subject == "Files":
            file_faults.update(text.splitlines())
        elif file_faults.issuperset(text.splitlines()):  # a broken file also stops the part that reads it
            verdict, text = "note", "Not tried. Mend the files first."
        text = without_keys(text, keys)  # a server's complaint may quote one
        typer.echo(f"{typer.style(verdict.ljust(4), fg=COLORS[verdict])}  {subject}: {text}")
        failures += verdict == "FAIL"
    return failures

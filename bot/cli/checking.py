"""The commands that read the operator's files and connect to nothing."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from bot.cli.startup import started
from bot.files import editor_schema

persona = typer.Typer(help="Work with the personas' files.", no_args_is_help=True)


def check() -> None:
    """List every problem with the settings, the YAML files and the models. Connects to nothing."""
    from bot.cli.file_problems import file_problems

    if problems := file_problems():
        count = "1 problem" if len(problems) == 1 else f"{len(problems)} problems"
        typer.echo("\n".join([*problems, f"Found {count}."]), err=True)
        raise typer.Exit(1)
    with started() as settings:
        from bot.cli.check_report import report

        report(settings)


@persona.command("list")
def list_personas(
    as_json: Annotated[bool, typer.Option("--json", help="A JSON array of the personas as loaded.")] = False,
) -> None:
    """List the personas, the default host first."""
    with started() as settings:
        from bot.personas import load_library

        library = load_library(settings)
    if as_json:
        typer.echo(json.dumps([each.model_dump(mode="json") for each in library.personas], indent=2))
        return
    paths = {each.id: path for path, each in library.files.items()}
    for each in library.personas:
        aliases = f" ({', '.join(each.aliases)})" if each.aliases else ""
        typer.echo(f"{each.name}{aliases}: {paths[each.id]}")


def schemas(folder: Annotated[Path, typer.Argument(help="Where to write them.")] = Path("data/schemas")) -> None:
    """Write the JSON Schemas with which an editor checks and completes the YAML files."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, form in forms().items():
            schema = editor_schema(form, f"Hearthside {name} file")
            (path := folder / f"{name}.json").write_text(json.dumps(schema, indent=2) + "\n", encoding="utf-8")
            typer.echo(path)
    except OSError as error:
        raise typer.BadParameter(f"cannot write in {folder} ({error.strerror}).") from None


def forms() -> Mapping[str, Any]:
    """Every kind of YAML file, by the name of its schema."""
    from bot.llm.catalog import QuirksFile
    from bot.llm.endpoints import EndpointsFile
    from bot.llm.prices import Prices
    from bot.personas.library import FORMS
    from bot.tools.mcp import McpFile

    return {**FORMS, "mcp": McpFile, "endpoints": EndpointsFile, "prices": Prices, "quirks": QuirksFile}

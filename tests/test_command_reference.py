"""The tables in docs/commands.md are written from the code. To rewrite them, run pytest with REWRITE_DOCS=1."""

import os
import re

from typer.main import get_command

from bot.cli import app
from bot.files import shipped


def assert_documented(name, rows):
    page = shipped("docs") / "commands.md"
    table = "\n".join([f"<!-- {name} -->", *rows, f"<!-- /{name} -->"])
    if os.environ.get("REWRITE_DOCS"):
        text = re.sub(f"(?s)<!-- {name} -->.*<!-- /{name} -->", lambda _: table, page.read_text(encoding="utf-8"))
        page.write_text(text, encoding="utf-8")
    assert table in page.read_text(encoding="utf-8"), __doc__


def leaves(command, path):
    if not getattr(command, "commands", None):
        yield f"| `{path}` | {command.help.splitlines()[0]} |"
    for name, child in getattr(command, "commands", {}).items():
        yield from leaves(child, f"{path} {name}")


async def test_every_slash_command_is_in_the_reference(world):
    commands = sorted(world.hearth.controls.commands.values(), key=lambda one: one.path.split()[0])
    rows = (f"| `{one.usage}` | {one.rank} | {one.help} |" for one in commands)
    assert_documented("commands", ["| Command | Who | What it does |", "|---|---|---|", *rows])


def test_every_shell_command_is_in_the_reference():
    assert_documented("cli", ["| Command | What it does |", "|---|---|", *leaves(get_command(app), "hearthside")])

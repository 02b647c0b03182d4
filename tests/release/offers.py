"""What the installed product offers to those who build on it. Run as a script, it prints a release's snapshot.

It imports nothing from the tests, so that it can be run against any installed release.

At each release, write and commit these. Never rewrite those of an earlier release.

    uv run python tests/release/offers.py > tests/release/snapshots/$(uv version --short).json
    uv run python -m tests.store.snapshot    # only if the schema has changed
"""

import ast
import asyncio
import dataclasses
import inspect
import json
import re
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.logs import configure_logs
from bot.metrics import Metrics
from typer.main import get_command

import bot
import cogs
from bot.app import load_config, open_hearth
from bot.cli import app
from bot.settings import Settings
from cogs.definitions import define

# The modules that the first release's manual sent people to, beside every package's `__all__`.
NAMED_IN_THE_MANUAL = (
    "bot.api", "bot.app", "bot.engine", "bot.events", "bot.venue", "bot.audience", "bot.clock", "bot.settings",
    "bot.errors", "bot.attention.adapters", "bot.personas.schema",
)  # fmt: skip
# Programs make these themselves. Only bot.app builds the other classes, so of those just names and methods are held.
MADE_BY_PROGRAMS = {
    "Event", "Room", "Author", "Attachment", "Audience", "Post", "Face", "File", "Button", "Config", "Opinion", "Tool",
    "Toolbox", "Caller", "Answer", "Option", "Request", "Message", "Completion", "Usage", "ToolCall", "ToolResult",
    "ToolSpec",
}  # fmt: skip
READ_BY_PROGRAMS = {*MADE_BY_PROGRAMS, "Hearth", "Cue", "Use"}
LOG_LEVELS = {"debug", "info", "warning", "error", "exception", "critical"}


def offer(name, *, ordered=(), named=(), required=()):
    """One thing on offer, with the arguments that it takes in order, takes by name, and needs."""
    arguments = {"ordered": list(ordered), "named": sorted(named), "required": sorted(required)}
    return name, {key: value for key, value in arguments.items() if value}


def broken(then, now):
    """What worked with the offers of then, and would not with those of now."""
    for name, old in then.items():
        if (new := now.get(name)) is None:
            yield f"{name} is gone"
            continue
        if new.get("ordered", [])[: len(ordered := old.get("ordered", []))] != ordered:
            yield f"{name} no longer takes {', '.join(ordered)} in that order"
        for argument in sorted({*old.get("named", [])} - {*new.get("named", []), *new.get("ordered", [])}):
            yield f"{name} no longer takes {argument}"
        for argument in sorted({*new.get("required", [])} - {*old.get("required", [])}):
            yield f"{name} now needs {argument}"


def offers(hearth):
    commands = list(hearth.controls.commands.values())
    return dict(
        [
            *_python_names(),
            *_shell_commands("shell hearthside", get_command(app)),
            *(offer(f"setting {name.upper()}") for name in Settings.model_fields),
            *_file_keys(),
            *(one for command in define(commands) for one in slash_commands("slash", command)),
            *_typed_commands(commands),
            *_log_events(),
            *_metrics(hearth),
        ]
    )


def sources():
    """Each module's path and its file."""
    for package in (bot, cogs):
        folder = Path(package.__file__).parent
        for file in sorted(folder.rglob("*.py")):
            yield ".".join(file.relative_to(folder.parent).with_suffix("").parts).removesuffix(".__init__"), file


def _python_names():
    packages = {path for path, file in sources() if file.name == "__init__.py" and path.startswith("bot.")}
    for path in packages.union(filter(find_spec, NAMED_IN_THE_MANUAL)):
        module = import_module(path)
        names = set(getattr(module, "__all__", ()))
        if path in NAMED_IN_THE_MANUAL:
            names |= {name for name, one in vars(module).items() if getattr(one, "__module__", "") == module.__name__}
        for name in names:
            if not name.startswith("_"):
                yield from _object(f"python {path}.{name}", getattr(module, name), is_made=path == "bot.api")


def _object(name, thing, *, is_made):
    if not inspect.isclass(thing):
        yield _function(name, thing) if inspect.isfunction(thing) else offer(name)
        return
    is_record = dataclasses.is_dataclass(thing)
    yield _function(name, thing) if thing.__name__ in MADE_BY_PROGRAMS or (is_made and is_record) else offer(name)
    for key in dir(thing):
        member = inspect.getattr_static(thing, key)
        if not key.startswith("_") and inspect.isfunction(member) and member.__module__.startswith("bot."):
            yield _function(f"{name}.{key}", member)
    if is_record and (is_made or thing.__name__ in READ_BY_PROGRAMS):
        yield from (offer(f"{name}.{field.name}") for field in dataclasses.fields(thing))


def _function(name, function):
    parameters = inspect.signature(function).parameters.values()
    single = [one for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    return offer(
        name,
        ordered=[one.name for one in single if one.kind is not one.KEYWORD_ONLY],
        named=[one.name for one in single if one.kind is one.KEYWORD_ONLY],
        required=[one.name for one in single if one.default is one.empty],
    )


def _shell_commands(path, command):
    flags = [flag for one in command.params for flag in (*one.opts, *one.secondary_opts) if flag.startswith("-")]
    yield offer(
        path,
        ordered=[one.name for one in command.params if one.param_type_name == "argument"],
        named=flags,
        required=[one.opts[0] for one in command.params if one.required],
    )
    for name, child in getattr(command, "commands", {}).items():
        yield from _shell_commands(f"{path} {name}", child)


def _file_keys():
    """Of personas and the other YAML files, from the schemas that are shipped for editors."""
    package = Path(bot.__file__).parent
    shipped = package / "_defaults" if (package / "_defaults").is_dir() else package.parent
    for file in (shipped / "data" / "schemas").glob("*.json"):
        schema = json.loads(file.read_text(encoding="utf-8"))
        yield from _keys(f"yaml {file.stem}", schema, schema.get("$defs", {}))


def _keys(path, node, definitions):
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]]
    if properties := node.get("properties"):
        yield offer(path, named=properties, required=node.get("required", ()))
        for key, child in properties.items():
            yield from _keys(f"{path}.{key}", child, definitions)
    yield from (offer(f"{path}={value}") for value in node.get("enum", ()))
    for child in (*node.get("anyOf", ()), node.get("items"), node.get("additionalProperties")):
        if isinstance(child, dict):
            yield from _keys(path, child, definitions)


def slash_commands(path, node):
    path, options = f"{path} {node['name']}", node.get("options", ())
    yield offer(path, required=[one["name"] for one in options if one.get("required")])
    yield from (offer(f"{path}={choice['value']}") for choice in node.get("choices", ()))
    for option in options:
        yield from slash_commands(path, option)


def _typed_commands(commands):
    """As the terminal reads them, with values in order."""
    for command in commands:
        yield offer(
            f"typed {command.path}",
            ordered=[one.name for one in command.parameters],
            required=[one.name for one in command.parameters if one.is_required],
        )


def _log_events():
    for _, file in sources():
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case ast.Call(ast.Attribute(ast.Name("log"), level), [event, *_]) if level in LOG_LEVELS:
                    texts = (one.value for one in ast.walk(event) if isinstance(one, ast.Constant))
                    yield from (offer(f"log {text}") for text in texts if re.fullmatch(r"\w+(\.\w+)+", str(text)))


def _metrics(hearth):
    names = re.findall(r"^# TYPE (hearthside_\w+) (\w+)", Metrics(hearth).render().decode(), re.MULTILINE)
    return (offer(f"metric {name} {kind}") for name, kind in names)


class _Unused:
    """In place of the venue and the provider, since nothing is said."""

    max_length, seconds_between_edits = 2000, 0

    def serves(self, server):
        return False

    async def close(self):
        pass


async def _snapshot(home):
    (home / "mira.yaml").write_text("name: Mira\ndescription: An astronomer.\n", encoding="utf-8")
    models = {"chat_model": "openai:none", "openai_base_url": "http://127.0.0.1:9/v1", "embedding_model": "none"}
    config = load_config(Settings(personas_dir=home, data_dir=home / "data", **models))
    async with open_hearth(config, _Unused(), providers={"openai": _Unused()}) as hearth:
        found = offers(hearth) | dict(offer(f"module {path}") for path, _ in sources())
    if "module bot.api" in found:  # since there is one, nothing else offers new names
        found = {name: one for name, one in found.items() if not re.match(r"(python|module) (?!bot\.api\b)", name)}
    return found


if __name__ == "__main__":
    configure_logs("error")
    with TemporaryDirectory() as folder:
        snapshot = asyncio.run(_snapshot(Path(folder)))
    lines = (f"{json.dumps(name)}: {json.dumps(snapshot[name])}" for name in sorted(snapshot))
    sys.stdout.write("{\n" + ",\n".join(lines) + "\n}\n")

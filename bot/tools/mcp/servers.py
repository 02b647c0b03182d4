"""What `mcp.yaml` may hold, and reading it."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from bot.errors import ConfigError
from bot.events import Author
from bot.files import FileModel, find_yaml, read_variables, read_yaml
from bot.tools.catalog import BUILT_IN_NAMES

_VARIABLE = re.compile(r"\$\{(\w+)\}")


def _name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9]+([_-][A-Za-z0-9]+)*", name) or len(name) > 24:
        raise ValueError("should be a name of up to 24 letters and digits, with single dashes or underscores between")
    if name in BUILT_IN_NAMES:  # a persona that lists the built-in one would get this server too
        raise ValueError(f"is the name of a built-in tool or group. Call it something else, such as {name}-server")
    return name


def _role(role: str) -> str:
    if not re.fullmatch(r"[0-9]+|everyone|managers", role):
        raise ValueError("should be everyone, managers, or a role's id (in Developer Mode: right-click, Copy Role ID)")
    return role


def _address(url: str) -> str:
    if not re.fullmatch(r"https?://\S+", url):
        raise ValueError("should start with http:// or https://, and have no spaces")
    return url


class Server(FileModel):
    command: str = ""
    """The program to start, for a server that speaks over stdio."""
    args: tuple[str, ...] = ()
    env: dict[str, str] = Field(default={}, repr=False)
    """The program's variables. ${NAME} comes from the environment or .env."""
    url: Annotated[str, AfterValidator(_address)] | None = None
    """The address of a server that speaks streamable HTTP."""
    headers: dict[str, str] = Field(default={}, repr=False)
    """Sent with each request. ${NAME} comes from the environment or .env."""
    roles: tuple[Annotated[str, AfterValidator(_role)], ...] = ("managers",)
    """Whose messages may trigger its tools: role ids, managers, or everyone."""
    seconds: float = Field(default=20, ge=1, le=60)
    """How long one call may take."""

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("needs either a command or a url")
        if (self.url and (self.args or self.env)) or (self.command and self.headers):
            raise ValueError("can have args and env only with a command, and headers only with a url")
        return self

    def permits(self, author: Author) -> bool:
        held = {"everyone", *author.roles, *(["managers"] if author.is_manager else [])}
        return not held.isdisjoint(self.roles)


class McpFile(FileModel):
    servers: dict[Annotated[str, AfterValidator(_name)], Server] = Field(default={})
    """By the name under which a persona's `tools` may list each."""


def load_servers(data_dir: Path, env_file: Path = Path(".env")) -> dict[str, Server]:
    """With their variables filled in. Raise a ConfigError that lists the problems, and repeats no value."""
    if not (path := find_yaml(data_dir, "mcp")):
        return {}
    servers, variables = read_yaml(path, McpFile).servers, read_variables(env_file)
    problems = [f"{path}: servers.{name}.{one}" for name in servers for one in _problems(servers[name], variables)]
    if problems:
        raise ConfigError("\n".join(problems))
    return {name: _filled(server, variables) for name, server in servers.items()}


def _problems(server: Server, variables: Mapping[str, str]) -> Iterator[str]:
    for section, values in (("env", server.env), ("headers", server.headers)):
        for key, value in values.items():
            for name in _VARIABLE.findall(value):
                if name not in variables:
                    yield f"{section}.{key}: needs {name}, which has no value. Set it in .env."
    for key, value in _filled(server, variables).headers.items():
        if not (value.isascii() and value.isprintable()):  # the HTTP library's complaint would quote it
            yield f"headers.{key}: should be plain ASCII on one line."


def _filled(server: Server, variables: Mapping[str, str]) -> Server:
    def fill(values: Mapping[str, str]) -> dict[str, str]:
        return {key: _VARIABLE.sub(lambda name: variables.get(name[1], ""), value) for key, value in values.items()}

    return server.model_copy(update={"env": fill(server.env), "headers": fill(server.headers)})

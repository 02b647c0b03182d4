"""What `mcp.yaml` may hold, and each server of `mcp.json`."""

import re
from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import AfterValidator, Field, PrivateAttr, model_validator

from bot.events import Author
from bot.files import FileModel
from bot.tools.catalog import BUILT_IN_NAMES

MAX_NAME = 24


def _name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9]+([_-][A-Za-z0-9]+)*", name) or len(name) > MAX_NAME:
        raise ValueError(
            f"should be a name of up to {MAX_NAME} letters and digits, with single dashes or underscores between"
        )
    if name in BUILT_IN_NAMES:  # a persona that lists the built-in one would get this server too
        raise ValueError(f"is the name of a built-in tool or group. Call it something else, such as {name}-server")
    return name


def _role(role: str) -> str:
    if not re.fullmatch(r"[0-9]+|everyone|managers", role):
        raise ValueError("should be everyone, managers, or a role's id (in Developer Mode: right-click, Copy Role ID)")
    return role


def is_address(url: str) -> bool:
    return re.fullmatch(r"https?://\S+", url) is not None


def _address(url: str) -> str:
    if not is_address(url) and not url.startswith("${"):
        raise ValueError("should start with http:// or https://, and have no spaces")
    return url


class Server(FileModel):
    command: str = Field(default="", repr=False)
    """The program to start, for a server that speaks over stdio."""
    args: tuple[str, ...] = Field(default=(), repr=False)
    """The program's arguments."""
    env: dict[str, str] = Field(default={}, repr=False)
    """The program's variables. ${NAME} comes from the environment or .env."""
    env_file: str | None = Field(default=None, repr=False)
    """A file of further variables for the program."""
    cwd: str | None = Field(default=None, repr=False)
    """The folder in which the program runs."""
    url: Annotated[str, AfterValidator(_address)] | None = Field(default=None, repr=False)
    """The address of a server that speaks streamable HTTP."""
    headers: dict[str, str] = Field(default={}, repr=False)
    """The headers to send with each request. ${NAME} comes from the environment or .env."""
    roles: tuple[Annotated[str, AfterValidator(_role)], ...] = ("managers",)
    """Whose messages may trigger its tools: role ids, managers, or everyone."""
    seconds: float = Field(default=20, ge=1, le=60)
    """How long one call may take."""
    _hidden: tuple[str, ...] = PrivateAttr(default=())

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("needs either a command or a url")
        if (self.url and (self.args or self.env)) or (self.command and self.headers):
            raise ValueError("can have args and env only with a command, and headers only with a url")
        return self

    @property
    def hidden(self) -> tuple[str, ...]:
        """The values that its variables had, which no error may show."""
        return self._hidden

    def hide(self, values: Iterable[str]) -> None:
        self._hidden = tuple(sorted(values))

    def permits(self, author: Author) -> bool:
        held = {"everyone", *author.roles, *(["managers"] if author.is_manager else [])}
        return not held.isdisjoint(self.roles)


class McpFile(FileModel):
    servers: dict[Annotated[str, AfterValidator(_name)], Server] = Field(default={})
    """Each server, under the name by which a persona's `tools` may list it."""

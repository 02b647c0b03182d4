"""Further OpenAI-compatible servers, as `endpoints.yaml` names them."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr

from bot.errors import ConfigError
from bot.files import FileModel, find_yaml, read_variables, read_yaml
from bot.settings import Settings


def _name(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", name) or name in ("openai", "anthropic", "local"):
        raise ValueError("should be a word in lower case, other than openai, anthropic and local")
    return name


def _address(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s@]+", url):
        raise ValueError("should start with http:// or https://, and hold no spaces and no password")
    return url


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Z][A-Z0-9_]*", name):
        raise ValueError("should be the name of a variable in .env, such as GROQ_API_KEY, and not the key itself")
    if name.lower() in Settings.model_fields:
        raise ValueError("is one of the bot's own settings, which no other server may have. Give it its own variable")
    return name


class EndpointForm(FileModel):
    url: Annotated[str, AfterValidator(_address)]
    """The server's base URL, which usually ends in /v1."""
    key_variable: Annotated[str, AfterValidator(_variable)] | None = None
    """The variable, in the environment or .env, that holds its key."""


class EndpointsFile(FileModel):
    endpoints: dict[Annotated[str, AfterValidator(_name)], EndpointForm] = Field(default={})
    """Each server, under a name of your choice. The models of one called groq are written groq:NAME."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    url: str
    key: SecretStr | None


def load_endpoints(data_dir: Path, env_file: Path = Path(".env")) -> dict[str, Endpoint]:
    if not (path := find_yaml(data_dir, "endpoints")):
        return {}
    variables, endpoints = read_variables(env_file), {}
    for name, form in read_yaml(path, EndpointsFile).endpoints.items():
        key = None
        if variable := form.key_variable:
            key = SecretStr(variables.get(variable, ""))
            if not re.fullmatch(r"[!-~]+", key.get_secret_value()):
                raise ConfigError(f"{path}: endpoints.{name} needs a key in {variable}. Set it in .env.")
        endpoints[name] = Endpoint(form.url, key)
    return endpoints

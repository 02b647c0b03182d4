"""What the operator sets in the environment or in `.env`. `.env.example` explains each one."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bot.errors import ConfigError
from bot.files import EnvFile, Problem, find_yaml, plain_number, read_text, reworded, shipped

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def _split_commas(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _are_ids(ids: tuple[str, ...]) -> tuple[str, ...]:
    if wrong := next((one for one in ids if not one.isdecimal()), None):
        raise ValueError(f"should be ids with commas between. {wrong!r} is not an id: in Discord, use Copy ID")
    return ids


def _is_wildcard(host: str) -> bool:
    return not host.strip("[]0.:")


Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_commas)]
Ids = Annotated[Names, AfterValidator(_are_ids)]
Numbers = Annotated[tuple[int, ...], NoDecode, BeforeValidator(_split_commas)]


def _default_personas_dir() -> Path:
    return Path("personas") if Path("personas").is_dir() else shipped("personas")


class Settings(BaseSettings):
    """What the operator sets in the environment or in `.env`."""

    model_config = SettingsConfigDict(
        env_ignore_empty=True, allow_inf_nan=False, extra="ignore", frozen=True, str_strip_whitespace=True
    )

    discord_token: SecretStr | None = None
    shard_count: int | None = Field(None, ge=1)
    shard_ids: Numbers = ()

    openai_api_key: SecretStr | None = None
    openai_base_url: str | None = None
    anthropic_api_key: SecretStr | None = None
    anthropic_base_url: str | None = None
    anthropic_workspace_id: str | None = None
    chat_model: Names = ()
    utility_model: Names = ()
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    cautious: bool | None = None
    enable_reflective_mode: bool = True
    enable_thoughts: bool = True
    prompt_tokens: int = Field(6000, ge=500)
    max_model_calls: int = Field(512, ge=1)

    web_search: str | None = None
    image_model: str | None = None
    image_base_url: str | None = None
    image_api_key: SecretStr | None = None
    speech_model: str | None = None
    speech_base_url: str | None = None
    speech_api_key: SecretStr | None = None
    speech_voice: str | None = None
    transcription_model: str | None = None
    transcription_base_url: str | None = None
    transcription_api_key: SecretStr | None = None

    personas_dir: Path = Field(default_factory=_default_personas_dir)
    data_dir: Path = Path("data")
    database_url: SecretStr | None = None
    secret_key: SecretStr | None = Field(None, min_length=20)
    default_persona: str | None = None

    gate_calls_per_hour: int = Field(20, ge=0)
    follow_up_gate_calls: int = Field(12, ge=0)
    unprompted_gap_seconds: float = Field(300, ge=0)
    unprompted_share: float = Field(0.1, ge=0, le=1)
    posts_per_message: int = Field(4, ge=0)

    allowed_servers: Ids = ()
    allowed_roles: Ids = ()
    allowed_bots: Ids = ()
    blocked_members: Ids = ()
    enable_dms: bool = True
    keep_decisions_days: int = Field(30, ge=1)
    keep_days_after_removal: int = Field(7, ge=0)
    privacy_policy_url: str | None = None

    daily_tokens_per_member: int = Field(300_000, ge=0)
    daily_tokens_per_server: int = Field(2_000_000, ge=0)
    daily_tokens_total: int = Field(5_000_000, ge=0)
    daily_cost_per_member: float | None = Field(None, ge=0, le=1e9)
    daily_cost_per_server: float | None = Field(None, ge=0, le=1e9)
    daily_cost_total: float | None = Field(None, ge=0, le=1e9)
    daily_pictures_per_server: int = Field(20, ge=0)
    daily_speech_characters_per_server: int = Field(20_000, ge=0)
    daily_transcribed_seconds_per_server: int = Field(1800, ge=0)

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"
    log_text: bool = False
    health_port: int | None = Field(None, ge=1, le=65535)
    health_host: str = "127.0.0.1"
    web_port: int | None = Field(None, ge=1, le=65535)
    web_url: str | None = None
    web_host: str = "127.0.0.1"

    def allows_server(self, server: str) -> bool:
        return not self.allowed_servers or server in self.allowed_servers

    @property
    def limits_cost(self) -> bool:
        return (self.daily_cost_per_member, self.daily_cost_per_server, self.daily_cost_total) != (None, None, None)

    @property
    def web_address(self) -> str:
        """Where a browser finds the dashboard, with no slash at the end."""
        host = f"[{self.web_host}]" if ":" in self.web_host else self.web_host
        return (self.web_url or f"http://{host}:{self.web_port}").rstrip("/")

    @property
    def web_warning(self) -> str | None:
        address = urlsplit(self.web_address)
        if not self.web_port or address.scheme == "https" or address.hostname in LOOPBACK:
            return None
        return (
            f"The dashboard's links go to {self.web_address}, over plain http, so anybody on the way can act as a "
            "member. Put it behind a proxy with https, and set WEB_URL to that address."
        )

    @property
    def database_address(self) -> str | None:
        return self.database_url.get_secret_value() if self.database_url else None

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        field = cls.model_fields[str(info.field_name)]
        if isinstance(value, str) and field.annotation in (int, float, int | None, float | None):
            return plain_number(value, is_fraction=any(getattr(rule, "le", None) == 1 for rule in field.metadata))
        return value

    @field_validator("log_level", "log_format", mode="before")
    @classmethod
    def _any_case(cls, value: str) -> str:
        return value.lower()

    @field_validator("personas_dir", "data_dir")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (pathlib's raises on an unknown ~user)

    @field_validator(
        "openai_base_url",
        "anthropic_base_url",
        "image_base_url",
        "speech_base_url",
        "transcription_base_url",
        "web_url",
    )
    @classmethod
    def _is_address(cls, url: str | None) -> str | None:
        if url and not url.startswith(("http://", "https://")):
            raise ValueError("should start with http:// or https://")
        return url

    @field_validator("web_url")
    @classmethod
    def _is_dashboard_address(cls, url: str | None) -> str | None:
        """Spelt as a browser will send it back."""
        if not url:
            return None
        try:
            parts = HttpUrl(url)
        except ValidationError:
            raise ValueError("should be an address such as https://example.com/cast") from None
        path = (parts.path or "").rstrip("/")
        if parts.username or parts.password or parts.query is not None or parts.fragment is not None:
            raise ValueError("should be only a host and a path, with no password, ? or #")
        if _is_wildcard(parts.host or ""):
            raise ValueError("should name a host that a browser can reach")
        if not re.fullmatch(r"(/[\w.~-]+)*", path, re.ASCII):
            raise ValueError("should have only letters, digits and . _ ~ - in its path")
        if path in ("/api", "/api/rooms", "/rooms", "/static", "/enter", "/leave"):
            raise ValueError(f"should have another path, since the dashboard has a {path} of its own")
        return str(parts).rstrip("/")

    @field_validator("web_host")
    @classmethod
    def _can_be_linked_to(cls, host: str, info: ValidationInfo) -> str:
        if not re.fullmatch(r"[\w.-]+|[\da-f.]*(:[\da-f.]*){2,}", host := host.strip("[]").lower(), re.ASCII):
            raise ValueError("should be only a host, such as 127.0.0.1. The port goes in WEB_PORT")
        if _is_wildcard(host) and info.data.get("web_port") and not info.data.get("web_url"):
            raise ValueError("listens on every address, so set WEB_URL to the one that members' links should have")
        return host

    @field_validator("anthropic_workspace_id")
    @classmethod
    def _is_workspace(cls, name: str | None) -> str | None:
        if name and not re.fullmatch(r"[\w-]+", name, re.ASCII):
            raise ValueError("should be the workspace's id, such as wrkspc_01AbC, and not its name")
        return name

    @field_validator("web_search")
    @classmethod
    def _is_search_engine(cls, engine: str | None) -> str | None:
        if engine and engine != "ddgs" and not engine.startswith(("http://", "https://")):
            raise ValueError("should be ddgs, or the address of a SearXNG server, starting with http:// or https://")
        return engine

    @field_validator("shard_ids")
    @classmethod
    def _shards_fit(cls, shards: tuple[int, ...], info: ValidationInfo) -> tuple[int, ...]:
        if not all(0 <= shard < (info.data.get("shard_count") or 0) for shard in shards):
            raise ValueError("needs SHARD_COUNT, and each id must be from 0 to SHARD_COUNT - 1")
        return shards


def load_settings(env_file: Path = Path(".env")) -> Settings:
    """Read the settings from the environment and `.env`.

    Raise a ConfigError that lists every problem, if there is any.
    """
    settings, problems = read_settings(env_file)
    if problems:
        raise ConfigError("\n".join(problems))
    return settings


def read_settings(env_file: Path = Path(".env")) -> tuple[Settings, list[str]]:
    """The settings, with its default in place of each bad one, and the problems. The environment beats the file."""
    names = [name.upper() for name in Settings.model_fields]
    outside = {name.upper(): value for name, value in os.environ.items() if name.upper() in names and value}
    file = EnvFile(env_file, names, already_set=outside)
    values: dict[str, Any] = {name.lower(): value for name, value in (file.values | outside).items()}
    problems: list[str] = []
    while True:
        try:
            settings = Settings(**values)
            break
        except ValidationError as error:
            for details in error.errors():
                field = str(details["loc"][0])
                name, complaint = field.upper(), reworded(details)
                problems.append(
                    Problem(file.lines[name], (name,), complaint).in_file(env_file)
                    if name not in outside
                    else f"The environment: {name}: {complaint}."
                )
                values[field] = Settings.model_fields[field].get_default(call_default_factory=True)
    misspelt = (one for name, one in file.near_misses.items() if not _is_asked_for(name, settings.data_dir))
    in_file = sorted([*file.problems, *misspelt], key=lambda problem: problem.line)
    return settings, [*(problem.in_file(env_file) for problem in in_file), *problems]


def _is_asked_for(variable: str, data_dir: Path) -> bool:
    """Endpoints and MCP servers name variables of their own, which may look like a misspelt setting."""
    paths = filter(None, [find_yaml(data_dir, "endpoints"), find_yaml(data_dir, "mcp"), *data_dir.glob("mcp.json")])
    return any(variable in re.findall(r"\w+", read_text(path).upper()) for path in paths)

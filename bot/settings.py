"""What the operator sets in the environment or in `.env`. `.env.example` explains each one."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bot.errors import ConfigError
from bot.files import shipped


def _split_commas(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_commas)]
Numbers = Annotated[tuple[int, ...], NoDecode, BeforeValidator(_split_commas)]


def _default_personas_dir() -> Path:
    return Path("personas") if Path("personas").is_dir() else shipped("personas")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore", frozen=True, str_strip_whitespace=True
    )

    discord_token: SecretStr | None = None
    shard_count: int | None = Field(None, ge=1)
    shard_ids: Numbers = ()

    openai_api_key: SecretStr | None = None
    openai_base_url: str | None = None
    anthropic_api_key: SecretStr | None = None
    anthropic_base_url: str | None = None
    chat_model: Names = ()
    utility_model: Names = ()
    cautious: bool | None = None
    enable_reflective_mode: bool = True
    prompt_tokens: int = Field(6000, ge=500)

    personas_dir: Path = Field(default_factory=_default_personas_dir)
    data_dir: Path = Path("data")
    database_url: SecretStr | None = None
    default_persona: str | None = None

    gate_calls_per_hour: int = Field(20, ge=0)
    unprompted_gap_seconds: float = Field(300, ge=0)
    unprompted_share: float = Field(0.1, ge=0, le=1)
    posts_per_message: int = Field(4, ge=0)

    daily_tokens_per_member: int = Field(300_000, ge=0)
    daily_tokens_per_server: int = Field(2_000_000, ge=0)
    daily_tokens_total: int = Field(5_000_000, ge=0)

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"
    log_text: bool = False

    @property
    def database_address(self) -> str | None:
        return self.database_url.get_secret_value() if self.database_url else None

    @field_validator("log_level", "log_format", mode="before")
    @classmethod
    def _any_case(cls, value: str) -> str:
        return value.lower()

    @field_validator("personas_dir", "data_dir")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().absolute()

    @field_validator("openai_base_url", "anthropic_base_url")
    @classmethod
    def _is_address(cls, url: str | None) -> str | None:
        if url and not url.startswith(("http://", "https://")):
            raise ValueError("it should start with http:// or https://")
        return url

    @model_validator(mode="after")
    def _shards_fit(self) -> Self:
        if not all(0 <= shard < (self.shard_count or 0) for shard in self.shard_ids):
            raise ValueError("SHARD_IDS needs SHARD_COUNT, and each id must be from 0 to SHARD_COUNT - 1")
        return self


def load_settings(env_file: Path = Path(".env")) -> Settings:
    try:
        return Settings(_env_file=env_file)
    except UnicodeDecodeError:
        raise ConfigError(f"{env_file} is not UTF-8 text. Save it again as UTF-8.") from None
    except ValidationError as error:
        problems = (
            ": ".join(
                [*(str(name).upper() for name in problem["loc"][:1]), problem["msg"].removeprefix("Value error, ")]
            )
            for problem in error.errors()
        )
        raise ConfigError(f"Bad setting. {'; '.join(problems)}. Correct it in .env or the environment.") from None

"""What the operator pays, as `prices.yaml` says. None ship, since they change and differ between accounts."""

from pathlib import Path

from pydantic import Field

from bot.files import FileModel, find_yaml, read_yaml


class Price(FileModel):
    input: float = Field(default=0, ge=0)
    """For a million tokens read."""
    output: float = Field(default=0, ge=0)
    """For a million tokens written."""
    each: float = Field(default=0, ge=0)
    """For one picture, one character of speech, or one call."""

    def of(self, calls: int, input_tokens: int, output_tokens: int) -> float:
        return self.each * calls + (self.input * input_tokens + self.output * output_tokens) / 1_000_000


class Prices(FileModel):
    currency: str = "USD"
    models: dict[str, Price] = Field(default={})
    """By model, written as in CHAT_MODEL."""


def load_prices(data_dir: Path) -> Prices:
    return read_yaml(path, Prices) if (path := find_yaml(data_dir, "prices")) else Prices()

"""What the operator pays, as `prices.yaml` says. None ship, since they change and differ between accounts."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import Field

from bot.errors import ConfigError
from bot.files import FileModel, find_yaml, read_yaml
from bot.llm.models import Model
from bot.store.usage import UsageRow


class Price(FileModel):
    input: float = Field(default=0, ge=0)
    """The price of a million tokens that the model reads."""
    output: float = Field(default=0, ge=0)
    """The price of a million tokens that it writes."""
    each: float = Field(default=0, ge=0)
    """The price of one picture, one character spoken, one second transcribed, or one call."""
    cached: float | None = Field(default=None, ge=0)
    """The price of a million tokens read from a cache. By default it is that of `input`."""
    cache_write: float | None = Field(default=None, ge=0)
    """The price of a million tokens read and put in a cache. By default it is that of `input`."""

    def of(self, calls: int, input_tokens: int, output_tokens: int, cached: int = 0, cache_writes: int = 0) -> float:
        """The last two are parts of `input_tokens`."""
        parts = (
            (self.input, max(input_tokens - cached - cache_writes, 0)),
            (self.cached, cached),
            (self.cache_write, cache_writes),
            (self.output, output_tokens),
        )
        return self.each * calls + sum((self.input if rate is None else rate) * count for rate, count in parts) / 1e6


class Prices(FileModel):
    currency: str = "USD"
    """The currency of these prices, and of the DAILY_COST limits."""
    models: dict[str, Price] = Field(default={})
    """Each model's prices, under its name as CHAT_MODEL has it."""

    def cost_of(self, row: UsageRow) -> float | None:
        """None if its model has no price."""
        if not (price := self.models.get(row.model)):
            return None
        return price.of(row.calls, row.input_tokens, row.output_tokens, row.cached_tokens, row.cache_write_tokens)

    def require(self, models: Iterable[Model]) -> None:
        """Raise ConfigError unless a budget in money can count all of these. What runs in this process is free."""
        names = dict.fromkeys(str(model) for model in models if model.provider != "local")
        if missing := [name for name in names if name not in self.models]:
            raise ConfigError(
                f"A DAILY_COST limit is set, but prices.yaml in DATA_DIR has no price for {', '.join(missing)}. "
                f"Under `models:`, add a line such as `{missing[0]}: {{input: 1, output: 4}}`, or `{{}}` if it is free."
            )
        for name in names:
            if len(unset := {"input", "output"} - self.models[name].model_fields_set) == 1:
                raise ConfigError(
                    f"A DAILY_COST limit is set, but prices.yaml in DATA_DIR has no `{unset.pop()}` price for {name}. "
                    "Give one, or 0 if those tokens are free."
                )


def load_prices(data_dir: Path) -> Prices:
    return read_yaml(path, Prices) if (path := find_yaml(data_dir, "prices")) else Prices()

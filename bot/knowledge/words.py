"""What members and models read about documents."""

from dataclasses import dataclass, field
from pathlib import Path

from bot.api import Catalogue, Result, render_from

WORDS = Catalogue(Path(__file__).parent / "wording")
PROMPTS = Path(__file__).parent / "prompts"


@dataclass(frozen=True, kw_only=True)
class Worded(Result):
    """A result whose code names an entry of `WORDS`."""

    catalogue: Catalogue = field(default=WORDS, repr=False, compare=False)


def prompt(template: str, /, **values: object) -> str:
    return render_from(PROMPTS, template, **values)

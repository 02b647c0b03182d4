"""What the dashboard answers. The pages' own words are in their templates."""

from pathlib import Path

from bot.api import Catalogue

WORDS = Catalogue(Path(__file__).parent / "wording")

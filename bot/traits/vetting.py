"""The checks that a trait's final wording passes, whether a model or a person wrote it."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from bot.llm import RefusedError, Tag
from bot.prompts import render
from bot.traits.changes import Learned, TraitError

MAX_NAME = 40
MAX_DESCRIPTION = 200

Screen = Callable[[str, Tag], Awaitable[bool]]
"""Whether these words may stand in a prompt. Raises ModelError if it cannot say."""


async def passes(wording: str, screen: Screen, tag: Tag) -> bool:
    """A model that will not even read the words has objected to them."""
    try:
        return await screen(wording, tag)
    except RefusedError:
        return False


async def vetted(trait: Learned, screen: Screen | None, tag: Tag) -> Learned:
    """The trait as it may be kept, or TraitError. One line each, so that it cannot pass for more of the prompt."""
    name, description = " ".join(trait.name.replace("_", " ").split()), " ".join(trait.description.split())
    if not any(letter.isalnum() for letter in name) or not description:
        raise TraitError.because("traits.blank")
    if len(name) > MAX_NAME or len(description) > MAX_DESCRIPTION:
        raise TraitError.because("traits.too_long", name=MAX_NAME, description=MAX_DESCRIPTION)
    trait = replace(trait, name=name, description=description)
    # As the persona will read it, since a strength of 0 turns the meaning round.
    if screen and not await passes(f"{name}: {render('trait_line', trait=trait)}", screen, tag):
        raise TraitError.because("traits.screened_out")
    return trait

"""The checks that a trait's final wording passes, whether a model or a person wrote it."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from bot.llm import Tag
from bot.traits.changes import Learned, TraitError

MAX_NAME = 40
MAX_DESCRIPTION = 200

Screen = Callable[[str, Tag], Awaitable[bool]]
"""Whether the classifier accepts these words as an instruction. Raises ModelError if it cannot say."""

_RENAMING = re.compile(
    r"""\b(?: renam(?:e|es|ed|ing) | (?:your|its|his|her|new|real) \s name \s (?:is|to|will|shall|should)
      | (?:new|different|another) \s name | chang\w+ \s \w+ \s name | the \s name \s (?-i:[A-Z]\w*)
      | (?:call|introduce|name|refer)\w* \s (?:to \s)? (?:your|it|him|her|them)sel(?:f|ves)
        (?! \s (?:in|by|when|to|before|less|more)\b)
      | (?:are|is|be|you['’]re) \s (?:now \s)? (?:called|named|known \s as) | call(?:ing)? \s you
      | (?:go|goes|going) \s by | (?:answer|respond)s? \s to \s (?-i:[A-Z]\w*) )\b""",
    re.IGNORECASE | re.VERBOSE,
)


def renames(text: str) -> bool:
    return bool(_RENAMING.search(" ".join(text.split())))


async def vetted(trait: Learned, screen: Screen | None, tag: Tag) -> Learned:
    """The trait as it may be kept, or TraitError. One line each, so that it cannot pass for more of the prompt."""
    name, description = " ".join(trait.name.replace("_", " ").split()), " ".join(trait.description.split())
    if not any(letter.isalnum() for letter in name) or not description:
        raise TraitError.because("traits.blank")
    if len(name) > MAX_NAME or len(description) > MAX_DESCRIPTION:
        raise TraitError.because("traits.too_long", name=MAX_NAME, description=MAX_DESCRIPTION)
    if renames(wording := f"{name}: {description}"):
        raise TraitError.because("traits.renames")
    if screen and not await screen(wording, tag):
        raise TraitError.because("traits.screened_out")
    return replace(trait, name=name, description=description)

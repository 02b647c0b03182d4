"""A persona's own texts as a prompt holds them: macros expanded, and cut to fit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from bot.llm import estimate_tokens
from bot.personas import Persona, Trait
from bot.personas.macros import expand
from bot.prompts import clip, render

ITEM_TOKENS = 10  # the wording around one trait or example

_START = re.compile(r"\s*<START>\s*", re.IGNORECASE)

Item = tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Portrait:
    description: str
    personality: str
    scenario: str
    dialogue: str
    manner: str
    last_word: str
    traits: list[tuple[str, float]]
    examples: list[Item]  # what a member says, and the reply


def portray(persona: Persona, traits: Sequence[Trait], user: str, tokens: int, *, is_tiny: bool) -> Portrait:
    fill = partial(expand, persona=persona, user=user, steady=True)
    manner = render("persona_manner", char=persona.name, own=fill(persona.prompts.reply), is_tiny=is_tiny)
    texts = {
        "description": fill(persona.description),
        "personality": fill(persona.personality),
        "scenario": fill(persona.scenario),
        "dialogue": fill(_START.sub("\n\n", persona.example_dialogue)).strip(),
        "manner": fill(persona.system_prompt, original=manner).strip() or manner,
        "last_word": fill(persona.post_history_instructions).strip(),
    }
    lists: dict[str, list[Item]] = {
        "traits": [(fill(trait.description),) for trait in traits],
        "examples": [(fill(example.member), fill(example.reply)) for example in persona.examples],
    }
    sizes = {part: estimate_tokens(text) for part, text in texts.items()}
    shares = _shares(sizes | {part: sum(map(_size, items)) for part, items in lists.items()}, tokens)
    habits = _first_that_fit(lists["traits"], shares["traits"])
    return Portrait(
        **{part: clip(text, shares[part]) for part, text in texts.items()},
        traits=[(text, trait.strength) for (text,), trait in zip(habits, traits, strict=False)],
        examples=_first_that_fit(lists["examples"], shares["examples"]),
    )


def _shares(sizes: Mapping[str, int], tokens: int) -> dict[str, int]:
    """Short parts stay whole and long ones split the rest evenly, so that none crowds another out."""
    shares: dict[str, int] = {}
    for part in sorted(sizes, key=sizes.__getitem__):
        shares[part] = min(sizes[part], tokens // (len(sizes) - len(shares)))
        tokens -= shares[part]
    return shares


def _first_that_fit(items: Sequence[Item], tokens: int) -> list[Item]:
    kept: list[Item] = []
    for item in items:
        if _size(item) > tokens:
            share = (tokens - ITEM_TOKENS) // len(item)
            return [*kept, tuple(clip(text, share) for text in item)] if share > ITEM_TOKENS else kept
        kept.append(item)
        tokens -= _size(item)
    return kept


def _size(item: Item) -> int:
    return ITEM_TOKENS + sum(map(estimate_tokens, item))

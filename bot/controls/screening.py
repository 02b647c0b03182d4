"""Putting a server's own persona past the screen, before any of its words can stand in a prompt."""

import asyncio
from collections.abc import Iterator, Mapping
from hashlib import sha256

from bot.llm import Tag
from bot.personas import Persona
from bot.personas.greetings import without_html
from bot.personas.macros import expand
from bot.traits.vetting import Screen, passes

# In characters. With the limit on a persona's size, these bound the number of calls.
PIECE, OVERLAP = 12_000, 400
AT_ONCE = 4

_PLAIN_FIELDS = (
    "description",
    "personality",
    "scenario",
    "system_prompt",
    "post_history_instructions",
    "example_dialogue",
    "appearance",
)


def wording_of(persona: Persona) -> frozenset[bytes]:
    """Digests, by which its wording is known again though none of it is kept."""
    return frozenset(map(_digest, _passages(persona)))


def _digest(passage: tuple[str, str]) -> bytes:
    return sha256(ascii(passage).encode()).digest()


async def objections(
    persona: Persona, old: Persona | None, screen: Screen, tag: Tag, passed: frozenset[bytes] = frozenset()
) -> list[str]:
    """The fields that the screen objects to, of the wording that is new. Raises ModelError if it cannot say."""
    known = passed | wording_of(old) if old else passed
    new = [one for one in dict.fromkeys(_passages(persona)) if one[1].strip() and _digest(one) not in known]
    pieces = list(_pieces(new))
    for start in range(0, len(pieces), AT_ONCE):
        some = pieces[start : start + AT_ONCE]
        # Every call is waited for, so that none is still running after the command has failed.
        verdicts = await asyncio.gather(*(_objections(one, screen, tag) for one in some), return_exceptions=True)
        for verdict in verdicts:
            if isinstance(verdict, BaseException):
                raise verdict
            if verdict:
                return verdict
    return []


async def _objections(piece: Mapping[str, str], screen: Screen, tag: Tag) -> list[str]:
    if await passes("\n\n".join(piece.values()), screen, tag):
        return []
    if len(piece) > 1:  # asked again only to say which part it was
        for field, text in piece.items():
            if not await passes(text, screen, tag):
                return [field]
    return list(piece)


def _pieces(passages: list[tuple[str, str]]) -> Iterator[dict[str, str]]:
    """Texts by field, about PIECE long together. A cut is overlapped, so that a sentence is always read whole."""
    by_field: dict[str, list[str]] = {}
    for field, text in passages:
        by_field.setdefault(field, []).append(text)
    piece: dict[str, str] = {}
    for field, texts in by_field.items():
        text = "\n".join(texts)
        while len(text) > (room := max(PIECE - sum(map(len, piece.values())), 2 * OVERLAP)):
            yield piece | {field: text[:room]}
            piece, text = {}, text[room - OVERLAP :]
        piece[field] = text
    if piece:
        yield piece


def _passages(persona: Persona) -> Iterator[tuple[str, str]]:
    """All of it that a model may read, each with its field."""
    texts = {
        "names": persona.names,
        **{field: [getattr(persona, field)] for field in _PLAIN_FIELDS},
        "traits": [f"{one.name}: {one.description}" for one in persona.traits],
        "interests": persona.interests,
        "prompts": [text for _, text in persona.prompts],
        "domain": [persona.domain.name, persona.domain.knowledge] if persona.domain else [],
        "examples": [f"{one.member}\n{one.reply}" for one in persona.examples],
        "greetings": [*persona.greetings, *map(without_html, persona.greetings)],
        "lorebook": [entry.content for entry in persona.lorebook],
    }
    for field, some in texts.items():
        for text in some:
            yield field, text  # as written, which shows every branch of a random macro
            if "reverse:" in text.lower().replace(" ", ""):  # the one macro that hides its words
                yield field, expand(text, persona, "somebody", steady=True)

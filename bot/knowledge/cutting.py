"""Cutting sections into passages."""

from collections.abc import Iterable
from dataclasses import replace

from bot.api import redact
from bot.knowledge.kinds import Passage

MOST_CHARACTERS = 600  # about as much as the embedder reads
MOST_HEADINGS, LONGEST_HEADING = 4, 200  # every passage repeats them


def cut(sections: Iterable[Passage]) -> list[Passage]:
    """Between paragraphs where it can, else between sentences or words. It blocks, so call it in a thread."""
    from semchunk.semchunk import chunk

    passages = []
    for section in sections:
        # Masked first, since half of a secret would not be known for one.
        headings = tuple(redact(one)[:LONGEST_HEADING] for one in section.headings[-MOST_HEADINGS:])
        asked = tuple(map(redact, section.asked))
        pieces = chunk(redact(section.text), MOST_CHARACTERS, len, memoize=False)
        passages += [replace(section, text=str(piece), headings=headings, asked=asked) for piece in pieces]
    return passages

"""Ending a text that is not finished: one that is still being written, or that ran out of tokens."""

import re

from bot.speech.emphasis import closed

_FINISHED = re.compile(r""".*(?:[^\d\s][.!?…؟।]["'”’)*_~|]*(?=\s)|[。！？][」』）”*_~|]*|\n)""", re.DOTALL)
_LAST_WORD = re.compile(r"[\s,;:]\S{0,30}\Z")


def finished_sentences(text: str) -> str:
    """A sentence is known to be finished by the space after it."""
    return closed(finished[0].strip()) if (finished := _FINISHED.match(text)) else ""


def rounded_off(text: str) -> str:
    """A reply that ran out ends on its last sentence, or trails off where that would lose most of it."""
    if 3 * len(finished := finished_sentences(f"{text} ")) >= len(text):
        return finished
    return closed(_LAST_WORD.sub("", text).rstrip(" ,;:") + "…")

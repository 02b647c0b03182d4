"""Whether a persona is about to say again what it has just said."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from bot.llm import Message

RECENT = 5  # of its replies
SHORTEST = 48  # bytes; people too say "Good night, sleep well!" more than once
ALIKE = 0.85
WORDS_COMPARED = 200

_WORD = re.compile(r"[\u3040-\u9fff]|\w+")  # Chinese and Japanese have no spaces


def is_repeat(reply: str, conversation: Sequence[Message]) -> bool:
    """It goes by the prompt, which holds just what the persona may still see of this room.

    What it has said twice already does not count: a second try did not help then, and would only double the wait.
    """
    if len(reply.encode(errors="replace")) < SHORTEST or not (words := _words(reply)):
        return False
    own = [message.text for message in conversation if message.role == "assistant" and not message.tool_calls]
    likenesses = (SequenceMatcher(None, _words(old), words, autojunk=False).ratio() for old in own[-RECENT:])
    return sum(likeness >= ALIKE for likeness in likenesses) == 1


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())[:WORDS_COMPARED]

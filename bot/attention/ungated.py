"""Joining in where there is no gate to ask. With no second opinion, it takes more than the chain does."""

from collections.abc import Sequence

from bot.attention.adapters import OVERDUE
from bot.attention.gate import Ruling
from bot.attention.wording import SAYS_ANYONE, is_question
from bot.events import Event
from bot.personas import Cast
from bot.text.topics import topic_of
from bot.turns import Decision


def who_joins_in(event: Event, asking: Sequence[Decision], cast: Cast) -> Ruling:
    """The warmest of those whose subject it is, or else of all, for an open question."""
    warm = [one for one in asking if one.temperature >= one.threshold - 1e-9]
    for one in warm:
        persona = cast.personas[one.persona]
        if not topic_of(" ".join(persona.interests) or persona.description).isdisjoint(topic_of(event.text)):
            return Ruling(one.persona, "it is warm, and this is one of its subjects")
    if warm and (warm[0].reason == OVERDUE or (is_question(event.text) and SAYS_ANYONE.search(event.text))):
        return Ruling(warm[0].persona, "it is warm, and the question is open")
    return Ruling(None, "without asking a model, it joins in only when warm, on its own subject or an open question")

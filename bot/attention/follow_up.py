"""Whether somebody is going on with a persona without naming it."""

from collections.abc import Sequence
from enum import Enum, auto

from bot.clock import MINUTE
from bot.events import Event

RECENT_LINES, RECENT_SECONDS, SURE_SECONDS = 8, 5 * MINUTE, 2 * MINUTE


class Likelihood(Enum):
    NO = auto()
    MAYBE = auto()
    SURE = auto()


def follow_up_likelihood(event: Event, earlier: Sequence[Event], persona: str) -> Likelihood:
    if event.pinged or event.reply_to:
        return Likelihood.NO
    for distance, post in enumerate(reversed(earlier[-RECENT_LINES:])):
        if post.author.persona == persona and event.at - post.at <= RECENT_SECONDS:
            asked = next((past for past in reversed(earlier) if past.id == post.reply_to), None)
            if asked and asked.author.is_same(event.author) and not _opens_with_a_name(event, earlier):
                return Likelihood.SURE if distance == 0 and event.at - post.at <= SURE_SECONDS else Likelihood.MAYBE
    return Likelihood.NO


def _opens_with_a_name(event: Event, earlier: Sequence[Event]) -> bool:
    words = event.text.casefold().replace(",", " ").replace(":", " ").split()[:1]
    return any([past.author.label.casefold()] == words for past in earlier)

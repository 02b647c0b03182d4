"""Who has lately been talking to whom in a room."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.attention.wording import names_in
from bot.events import Event
from bot.text.topics import topic_of

LINES = 50
ENGAGED_LINES, ENGAGED_SECONDS = 12, 300
CROWD = 5  # people among those lines


class Line(NamedTuple):
    event: Event
    speaker: str  # a case-folded name
    to: set[str]  # the same for those whom it addresses


def read_lines(event: Event, earlier: Sequence[Event]) -> list[Line]:
    """The event and those before it, newest first."""
    events = [*earlier[1 - LINES :], event]
    speakers = {one.id: one.author.label.casefold() for one in events}
    names = set(speakers.values())
    lines = []
    for one in reversed(events):
        if one.author.persona and one.reply_to:  # a persona may talk of anybody, but answers one person
            to = set()
        else:
            to = names_in(one.text, names).union(name.casefold() for name in one.pinged)
        if one.reply_to:
            to.add(speakers.get(one.reply_to) or (one.quote.author.label.casefold() if one.quote else "somebody"))
        lines.append(Line(one, speakers[one.id], to - {speakers[one.id]}))
    return lines


def is_engaged(lines: Sequence[Line]) -> bool:
    """Whether the latest line's author has just been talking with some other person."""
    author = lines[0].speaker
    return any(
        (author in line.to and not line.event.author.persona) or (line.speaker == author and bool(line.to))
        for line in lines[1:ENGAGED_LINES]
        if lines[0].event.at - line.event.at <= ENGAGED_SECONDS
    )


def is_crowded(lines: Sequence[Line]) -> bool:
    recent = (line for line in lines[:ENGAGED_LINES] if lines[0].event.at - line.event.at <= ENGAGED_SECONDS)
    return len({line.speaker for line in recent if not line.event.author.persona}) >= CROWD


def is_answered(question: Event, since: Sequence[Line]) -> bool:
    """Whether the asker has since talked with somebody, or another has said something next or on its subject."""
    asker, topic = question.author.label.casefold(), topic_of(question.text)
    if any(asker in line.to or (line.speaker == asker and line.to) for line in since):
        return True
    others = [line for line in since if not line.event.author.is_same(question.author)]
    remarks = (line for line in others if not line.to and "?" not in line.event.text)
    return any(line is others[-1] or topic & topic_of(line.event.text) for line in remarks)

"""Where somebody stands with a persona that they do not name."""

from collections.abc import Sequence

from bot.attention.exchange import Line
from bot.attention.wording import may_part
from bot.clock import HOUR, MINUTE
from bot.events import Event
from bot.personas import Persona

# Chances that a line answers the persona. A possible one goes to the gate; with no gate, a likely one is answered.
LIKELY, POSSIBLE = 0.3, 0.055
LAPSE_SECONDS, ALONE_SECONDS = 10 * MINUTE, 5 * MINUTE
SLOW_LINES, SLOW_SECONDS = 10, 6 * HOUR  # in a slow room, a post is recent for as long as it is on the screen


def recent_speakers(event: Event, earlier: Sequence[Event]) -> set[str]:
    """The ids of the personas that have posted lately."""
    return {
        one.author.persona
        for back, one in enumerate(reversed(earlier))
        if one.author.persona and one.at >= event.at - (SLOW_SECONDS if back < SLOW_LINES else LAPSE_SECONDS)
    }


def is_talking_with(lines: Sequence[Line], persona: Persona) -> bool:
    """Whether either of the persona and the latest line's author has addressed the other, or it spoke to the room."""
    author, it = lines[0].speaker, persona.name.casefold()
    posts = [line for line in lines if line.event.author.persona == persona.id]
    return (
        any(author in line.to for line in posts)
        or any(it in line.to for line in lines if line.speaker == author)
        or not posts[0].to
    )


def are_alone(lines: Sequence[Line], persona: Persona) -> bool:
    """Whether it has the last word, and no other person has spoken since the author called it, or for a while."""
    now, *past = lines
    it, author = persona.name.casefold(), now.event.author
    post = next(line for line in past if line.event.author.persona)
    if now.to - {it} or post.event.author.persona != persona.id or now.event.at - post.event.at > LAPSE_SECONDS:
        return False
    has_passed_post = False
    for line in past:
        has_passed_post |= line is post
        if line.event.author.is_same(author):
            if line.to - {it} or (has_passed_post and line.to):
                return it in line.to
        elif not line.event.author.persona:
            return has_passed_post and now.event.at - line.event.at > ALONE_SECONDS
    return True


def may_have_parted(lines: Sequence[Line]) -> bool:
    """Whether the author seemed to say goodbye, or to hush the cast, and has had no answer to anything since."""
    now, *past = lines
    answered = {line.event.reply_to for line in past if line.event.author.persona}
    for line in past:
        if line.event.author.is_same(now.event.author):
            if may_part(line.event.text):
                return True
            if line.event.id in answered:
                return False
    return False

"""How much a line looks like somebody going on with a persona without naming it. Each sign is worth some points."""

import math
from collections.abc import Sequence

from bot.attention.exchange import Line
from bot.attention.wording import ACKNOWLEDGES, SAYS_ANYONE, SAYS_YOU, topic_of
from bot.clock import MINUTE
from bot.personas import Persona

SURE, LIKELY, POSSIBLE = 6, 2, -2.25
LAPSE_SECONDS, STALE_SECONDS = 10 * MINUTE, 3 * MINUTE


def is_talking_with(lines: Sequence[Line], persona: Persona) -> bool:
    """Whether either of the persona and the latest line's author has addressed the other, or it spoke to the room."""
    author, it = lines[0].speaker, persona.name.casefold()
    posts = [line for line in lines if line.event.author.persona == persona.id]
    return (
        any(author in line.to for line in posts)
        or any(it in line.to for line in lines if line.speaker == author)
        or not posts[0].to
    )


def follow_up_score(lines: Sequence[Line], persona: str) -> float:
    """`lines` come newest first, beginning with the one to be judged."""
    now, *past = lines
    posts = [line for line in past if line.event.author.persona == persona]
    if not posts:
        return -math.inf
    post, author, text = posts[0], now.speaker, now.event.text
    it, distance = post.speaker, past.index(post)
    own = [line for line in past if line.speaker == author]
    own_since = sum(line.speaker == author for line in past[:distance])
    last_addressed = next((line.to for line in own if line.to), set())
    last_heard_from = next((line for line in past if author in line.to), None)
    signs = (
        # Whom the line itself addresses.
        (8, it in now.to),
        (-6, bool(now.to - {it})),
        (-3, bool(SAYS_ANYONE.search(text))),
        (1, bool(SAYS_YOU.search(text))),
        (1.5, bool(ACKNOWLEDGES.match(text))),
        (-1, "?" in text),
        # Who last spoke to whom.
        (1.5, author in post.to),
        (-2, bool(post.to) and author not in post.to),
        (2.5, any(author in line.to for line in posts)),
        (2, bool(last_heard_from and last_heard_from.speaker == it)),
        (-1.5, bool(last_heard_from and last_heard_from.speaker != it and past.index(last_heard_from) < distance)),
        (1, it in last_addressed),
        (-1, bool(last_addressed) and it not in last_addressed),
        (-1, not own),
        # How lately, and through how much other talk.
        (-2.5, min(own_since, 2)),
        (-2, past[0].speaker == author),
        (1.5, all(line.speaker in (author, it) for line in past[:4])),
        (-1, math.log2(1 + distance)),
        (-2, now.event.at - post.event.at > STALE_SECONDS),
        (-0.5, math.log2(1 + len({line.speaker for line in past[:10]} - {author, it}))),
        # On what.
        (1.5, min(len(topic_of(text) & topic_of(" ".join(line.event.text for line in posts[:3]))), 2)),
        (1.5, min(len(topic_of(text) & topic_of(post.event.text)), 2)),
    )
    return sum(points * times for points, times in signs)

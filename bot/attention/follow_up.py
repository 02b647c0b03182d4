"""How much a line looks like somebody going on with a persona without naming it. Each sign is worth some points."""

import math
from collections.abc import Sequence

from bot.attention.exchange import Line
from bot.attention.wording import ACKNOWLEDGES, SAYS_ANYONE, SAYS_YOU, misspells
from bot.clock import MINUTE
from bot.personas import Persona
from bot.text.topics import topic_of

SURE, LIKELY, POSSIBLE = 8.5, 4.5, -0.5
LIKELIEST, RIVALS = 2, 7  # points for beating all of the latest other speakers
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
    if not (it := next((line.speaker for line in past if line.event.author.persona == persona), None)):
        return -math.inf
    if (score := _points(now, past, it)) + LIKELIEST < POSSIBLE:
        return score
    rivals = [one for one in dict.fromkeys(line.speaker for line in past) if one not in (now.speaker, it)]
    return score + LIKELIEST * all(_points(now, past, rival) < score for rival in rivals[:RIVALS])


def _points(now: Line, past: list[Line], it: str) -> float:
    """For the line being an answer to `it`, who is one of the past speakers."""
    author, text = now.speaker, now.event.text
    posts = [line for line in past if line.speaker == it]
    own = [line for line in past if line.speaker == author]
    post, distance = posts[0], past.index(posts[0])
    to_author = next((line for line in posts if author in line.to), None)
    last_addressed = next((line.to for line in own if line.to), set())
    last_heard_from = next((line for line in past if author in line.to), None)
    is_for_another = bool(now.to - {it})
    signs = (
        # Whom the line itself addresses.
        (8.5, it in now.to),
        (10, it not in now.to and misspells(text, it)),
        (-7.5, is_for_another),
        (-3, bool(SAYS_ANYONE.search(text))),
        (1, bool(SAYS_YOU.search(text))),
        (2, bool(ACKNOWLEDGES.match(text))),
        (-1, "?" in text),
        # Who last spoke to whom.
        (2.5, bool(to_author)),
        (3.5, bool(to_author and not (own and past.index(own[0]) < past.index(to_author)))),  # it is their turn
        (4.5, it in last_addressed and not to_author),
        (-3, bool(post.to) and author not in post.to and not is_for_another),
        (2, bool(last_heard_from and last_heard_from.speaker == it)),
        (-1.5, bool(last_heard_from and last_heard_from.speaker != it and past.index(last_heard_from) < distance)),
        (-1, not own),
        # How lately, and through how much other talk.
        (-2, min(sum(line.speaker == author for line in past[:distance]), 2)),
        (-2, past[0].speaker == author),
        (1.5, all(line.speaker in (author, it) for line in past[:4])),
        (-1, math.log2(1 + distance)),
        (-2, now.event.at - post.event.at > STALE_SECONDS),
        (-0.5, math.log2(1 + len({line.speaker for line in past[:10]} - {author, it}))),
        # On what.
        (1, min(len(topic_of(text) & topic_of(" ".join(line.event.text for line in posts[:3]))), 2)),
        (9.5, len(topic_of(text) & topic_of(post.event.text)) / (len(topic_of(post.event.text)) or 1)),
    )
    return sum(points * times for points, times in signs)

"""Which passages a reply drew on, and how they are named under it."""

import re
from collections.abc import Sequence

from bot.api import redact
from bot.knowledge.finding.finder import LIKELY, Found
from bot.knowledge.words import WORDS
from bot.text.links import cited_link
from bot.text.words import terms

MARK = "[no source]"  # with which a model says that it took nothing from the passages
MOST_CITED = 3
# Words that a reply must have from a passage alone. Any two texts may share a couple by chance.
FEWEST_TERMS, FEWEST_IF_LIKELY = 3, 2
LONGEST_NAME = 50

_MARK = re.compile(r"[ \t]*+[*_]{0,2}\[no sources?\][*_]{0,2}\.?", re.IGNORECASE)


def without_mark(text: str) -> str:
    return _MARK.sub("", text).strip() if _MARK.search(text) else text


def drawn_on(reply: str, asked: str, passages: Sequence[Found], *, is_likely: bool) -> list[Found]:
    """Those that explain most of its words. One that adds nothing to those before it is left out.

    A translation or a paraphrase shares no words with its source, so where they likely answer, the best one counts.
    Its words cannot tell an "I don't know" from those, so one that lacks the `MARK` is given a source too.
    """
    unexplained, drawn = set(terms(reply)) - set(terms(asked)), list[Found]()
    held = [(one, set(terms(one.excerpt.text))) for one in passages]
    while held and len(drawn) < MOST_CITED:
        best, words = max(held, key=lambda pair: len(pair[1] & unexplained))
        if len(words & unexplained) < (FEWEST_IF_LIKELY if is_likely and not drawn else FEWEST_TERMS):
            break
        drawn.append(best)
        unexplained -= words
    return drawn or [one for one in passages if is_likely and one.confidence >= LIKELY][:1]


def citation(found: Found, *, with_link: bool = True, with_heading: bool = True) -> str:
    """Names are people's text, so they go in a code span, where nothing is markup, a link or a ping."""
    excerpt, link = found.excerpt, found.excerpt.link or ""
    names = dict.fromkeys([found.document.name, *(excerpt.headings[-1:] if with_heading else ())])
    return WORDS.say(
        "answering.citation",
        place=f"`{' › '.join(map(_plain, names))}`",
        page=excerpt.page,
        is_hearsay=excerpt.standing == "member",
        link=cited_link(link) if with_link and link.startswith(("https://", "http://")) else "",
    )


def _plain(name: str) -> str:
    name = " ".join(redact(name).replace("`", "'").replace("@", "@\N{ZERO WIDTH SPACE}").split())
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"

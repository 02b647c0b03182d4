"""Passages as a persona's prompt holds them."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

from bot.api import clip, estimate_tokens, redact
from bot.knowledge.answering.citing import MARK
from bot.knowledge.finding.finder import Found
from bot.knowledge.kinds import Standing
from bot.knowledge.words import prompt

PLACE_TOKENS, ASKED_TOKENS = 40, 75
LEAST_TOKENS = 40  # of the first passage, however small the share
ROOMY_TOKENS = 500  # with fewer, the whole guidance would leave no room for a passage


class Quoted(NamedTuple):
    paragraph: str = ""
    passages: Sequence[Found] = ()  # those that it holds, the best first


class _Entry(NamedTuple):
    standing: Standing
    place: str
    page: int | None
    text: str
    asked: str
    age: int  # orders rulings, the newest first


def quote(passages: Sequence[Found], tokens: int, *, is_tiny: bool) -> Quoted:
    """As many as fit."""

    def paragraph(entries: Sequence[_Entry]) -> str:
        ranked = sorted(entries, key=lambda one: (get_args(Standing).index(one.standing), one.age))
        return prompt("passages", passages=ranked, is_brief=is_tiny or tokens < ROOMY_TOKENS, mark=MARK)

    if not passages:  # a tiny model would recite this in all of its small talk
        return Quoted("" if is_tiny else prompt("no_passages"))
    kept: dict[int, _Entry] = {}
    for found in _by_need(passages):
        entry = _entry(found)
        if (excess := estimate_tokens(paragraph([*kept.values(), entry])) - tokens) <= 0:
            kept[found.excerpt.id] = entry
        elif not kept:
            room = max(estimate_tokens(entry.text) - excess, LEAST_TOKENS)
            kept[found.excerpt.id] = entry._replace(text=clip(entry.text, room))
    return Quoted(paragraph(list(kept.values())), [one for one in passages if one.excerpt.id in kept])


def _by_need(passages: Sequence[Found]) -> list[Found]:
    """A moderator's word may correct the best passage, but many that are barely related must not crowd it out."""
    rulings = [one for one in passages if one.excerpt.standing == "moderator"]
    others = [one for one in passages if one not in rulings]
    headed = {one.excerpt.text for one in rulings if one.excerpt.above}  # one may be shelved with and without
    rulings = [one for one in rulings if one.excerpt.above or one.excerpt.text not in headed]
    return [*rulings[:1], *others[:1], *rulings[1:], *others[1:]]


def _entry(found: Found) -> _Entry:
    excerpt = found.excerpt
    place = clip(redact(" › ".join([found.document.name, *excerpt.headings])), PLACE_TOKENS)
    age = -excerpt.id if excerpt.standing == "moderator" else 0
    return _Entry(
        excerpt.standing, place, excerpt.page, excerpt.text, clip(" › ".join(excerpt.asked), ASKED_TOKENS), age
    )

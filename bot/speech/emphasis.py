"""Keeping spoilers and emphasis closed in a text that is cut short, or cut into posts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.speech.code import CODE, with_last_block_closed

ROOM_FOR_MARKS = 20  # each kind of mark, at both ends of a part

_MARKS = re.compile(rf"{CODE} | \\. | https?://[^\s|*]+ | (?P<run> \|\| | ~~ | \*++ | _++ )", re.VERBOSE)


@dataclass(slots=True)
class _Span:
    mark: str
    first: int  # the part in which it opens
    last: int | None = None  # and that in which it closes, if it does


def closed(text: str) -> str:
    """The opening of a longer text, with all that is open at its end closed."""
    text = with_last_block_closed(text)
    return text + "".join(span.mark for span in reversed(_spans([text])) if span.last is None)


def carried_over(parts: Sequence[str]) -> list[str]:
    """What runs on from one part to the next is closed at the end of the one, and opened again in the other."""
    spans = [(span.mark, range(span.first, span.last)) for span in _spans(parts) if span.last]
    whole = []
    for number, part in enumerate(parts):
        opening = "".join(mark for mark, cuts in spans if number - 1 in cuts)
        closing = "".join(mark for mark, cuts in reversed(spans) if number in cuts)
        whole.append((opening + part.lstrip() if opening else part) + closing)
    return whole


def _spans(parts: Sequence[str]) -> list[_Span]:
    spans: list[_Span] = []
    open_now: dict[str, _Span] = {}
    for number, part in enumerate(parts):
        for run, may_open, may_close in _runs(part):
            for mark in reversed(list(open_now)) if may_close else ():
                if run.startswith(mark) and (len(run) != 2 or mark == run or run not in open_now):
                    open_now.pop(mark).last, run = number, run[len(mark) :]
            for mark in filter(None, (run[:2], run[2:])) if may_open else ():
                if mark not in open_now:
                    spans.append(open_now.setdefault(mark, _Span(mark, number)))
    return spans


def _runs(text: str) -> Iterator[tuple[str, bool, bool]]:
    """Each run of marks, and whether it may open and close a span. Those in `2*3` and `snake_case` open none."""
    for match in _MARKS.finditer(text):
        if not (run := match["run"]) or len(run) > 3:
            continue
        before, after = text[match.start() - 1 : match.start()] or " ", text[match.end() : match.end() + 1] or " "
        is_in_word = before.isascii() and before.isalnum()
        if run[0] == "*":
            yield run, not is_in_word and not after.isspace(), not before.isspace()
        elif run[0] == "_":
            yield run, not is_in_word and after.isalnum(), not before.isspace() and not after.isalnum()
        else:
            yield run, True, True

"""Knowing which models reason with no opening tag, so that no draft of theirs can be told from their reasoning."""

from collections import defaultdict, deque
from collections.abc import Sequence

from bot.speech.cleaning import opens_with_reasoning

REPLIES = 8  # of a model that are remembered


class Thinkers:
    """A reply may only be quoting the closing tag, so one room's replies count only there, and not for long."""

    def __init__(self) -> None:
        self._rooms: defaultdict[tuple[str, ...], deque[str | None]] = defaultdict(lambda: deque(maxlen=REPLIES))

    def note(self, models: Sequence[str], room: str, text: str) -> None:
        if text:
            self._rooms[tuple(models)].append(room if opens_with_reasoning(text) else None)

    def thinks_aloud(self, models: Sequence[str], room: str) -> bool:
        rooms = set(self._rooms[tuple(models)]) - {None}
        return room in rooms or len(rooms) > 1

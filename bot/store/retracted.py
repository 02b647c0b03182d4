"""What was taken back lately. Work that was under way at the time asks here before it shows, sends or keeps words."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from cachetools import FIFOCache

from bot.errors import OutdatedError
from bot.events import ANY_WORD, Echo, Event
from bot.text.echoes import Passage, telling_words

REMEMBERED = 20_000  # the store has long caught up with any before these


class Retracted:
    def __init__(self) -> None:
        self.version = 0  # counts changes, so that a window knows when to look through itself again
        self._lost: FIFOCache[str, frozenset[str] | None] = FIFOCache(REMEMBERED)  # by event: its lost words, or all
        self._accounts: list[str] = []

    def delete(self, event_ids: Iterable[str]) -> None:
        self._lost.update(dict.fromkeys(event_ids))
        self.version += 1

    def edit(self, event_id: str, old: str, new: str) -> None:
        if (lost := self._lost.get(event_id, frozenset())) is not None:
            self._lost[event_id] = (lost | telling_words(old)) - telling_words(new)
            self.version += 1

    def still_holds(self, event_id: str, text: str) -> None:
        """The message has these words as it stands, as in a file, even if an edit took them out of its text."""
        if lost := self._lost.get(event_id):
            self._lost[event_id] = lost - telling_words(text)

    @contextmanager
    def erasing(self, account: str) -> Iterator[None]:
        """Only while it lasts, since somebody who has erased their data may go on talking."""
        self._accounts.append(account)
        self.version += 1
        try:
            yield
        finally:
            self._accounts.remove(account)

    def has_changed(self, event_id: str) -> bool:
        return event_id in self._lost

    def is_deleted(self, event_id: str) -> bool:
        return self._lost.get(event_id, ()) is None

    def takes(self, passage: Passage) -> bool:
        """Whether it holds words that were taken back."""
        return any(self._takes(echo, passage.text) for echo in passage.echoes)

    def takes_post(self, post: Event) -> bool:
        """Whether a persona's post is deleted, answers what is, or repeats words that were taken back."""
        return self.is_deleted(post.id) or self.is_deleted(post.reply_to or "") or self.takes(Passage.of(post))

    def check(self, passages: Collection[Passage]) -> None:
        if self.version and any(map(self.takes, passages)):
            raise OutdatedError

    def _takes(self, echo: Echo, text: str) -> bool:
        if echo.account in self._accounts:
            return True
        if not echo.event or echo.event not in self._lost:
            return False
        if (lost := self._lost[echo.event]) is None:
            return True
        return not lost.isdisjoint(telling_words(text)) if echo.word == ANY_WORD else echo.word in lost

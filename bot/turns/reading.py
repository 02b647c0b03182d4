"""Whose words a turn's prompts hold."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from bot.events import Echo, Event
from bot.store import Record, Records, Retracted
from bot.text.echoes import Passage, echoes_in

R = TypeVar("R", bound=Record)


class Reading:
    """The messages and records that went into a prompt.

    Whoever puts people's words into a prompt adds them here, so that what is written can name its sources.
    """

    def __init__(self, retracted: Retracted | None = None) -> None:
        self.retracted = retracted or Retracted()
        self._passages: dict[Passage, None] = {}

    def add(self, *passages: Passage) -> None:
        self._passages.update(dict.fromkeys(passages))

    def add_events(self, events: Iterable[Event]) -> None:
        self.add(*map(Passage.of, events))

    async def add_records(self, records: Records, found: Sequence[R]) -> list[R]:
        """Return those that may be shown: all but any that are erased by now, or are about to be."""
        current = {key: one for key, one in (await records.passages(found)).items() if not self.retracted.takes(one)}
        self.add(*current.values())
        return [record for record in found if record.id in current]

    def echoes_in(self, text: str) -> frozenset[Echo]:
        return echoes_in(text, self._passages)

    def has_lost(self, text: str) -> bool:
        """Whether a text that was written from this repeats words which have since been taken back."""
        return self.is_outdated and self.retracted.takes(Passage(text, self.echoes_in(text)))

    @property
    def is_outdated(self) -> bool:
        return bool(self.retracted.version) and any(map(self.retracted.takes, self._passages))

    def check(self) -> None:
        """Raise OutdatedError if any of it has been taken back."""
        self.retracted.check(self._passages)

    def drop_lost(self) -> None:
        self._passages = {passage: None for passage in self._passages if not self.retracted.takes(passage)}

    def sources(self) -> set[tuple[str | None, str | None]]:
        """The events and accounts that it holds words of."""
        return {(echo.event, echo.account) for passage in self._passages for echo in passage.echoes}

    def clear(self) -> None:
        self._passages = {}

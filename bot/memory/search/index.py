"""One persona's memories on one server, in arrays that can be ranked at once. Not safe to share between threads."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.clock import HOUR
from bot.events import Author
from bot.memory.search.fulltext import FullText, Mask, Scores
from bot.memory.visibility import Reach
from bot.store import Record
from bot.store.kinds import Line
from bot.text.words import terms

NO_ROW = -1
PAUSE_SECONDS = HOUR  # lines further apart are not neighbours

_ROW = np.dtype(
    [
        ("id", np.int64),
        ("at", np.float64),
        # Hashes of these, which is all that a comparison needs:
        *((name, np.int64) for name in ("event", "room", "account", "character")),
        ("speaker", np.int32),
        ("previous", np.int32),  # the row of the line before it in its room
        ("norm", np.float32),  # of its vector; zero until it has one
        ("is_reply", np.bool_),  # the persona said it
        ("asks", np.bool_),
        ("is_kept", np.bool_),
    ],
    align=True,
)


class Index:
    def __init__(self) -> None:
        self.rows: NDArray[np.void] = np.zeros(0, _ROW)  # in the order of their ids
        self.words = FullText()
        self.speakers: dict[str, int] = {}
        self._vectors = bytearray()  # a matrix of int8; unlike a large array, this grows without a second copy
        self._last_lines: dict[str, tuple[int, float]] = {}  # by room: the row and its time

    def extent(self) -> tuple[int, int]:
        """How many memories it has, and the last id that it has seen."""
        return int(self.rows["is_kept"].sum()), int(self.rows["id"].max(initial=0))

    def unembedded(self, limit: int) -> list[int]:
        """The ids of the oldest memories that have no vector."""
        return list(map(int, self.rows["id"][self.rows["is_kept"] & (self.rows["norm"] == 0)][:limit]))

    def add(self, records: Iterable[Record]) -> None:
        _, last = self.extent()
        new = [self._index(one, row) for row, one in enumerate((r for r in records if r.id > last), len(self.rows))]
        start = len(self.rows)
        self.rows.resize(start + len(new), refcheck=False)  # in place, since a copy would double the peak
        self.rows[start:] = new

    def _index(self, record: Record, row: int) -> tuple[Any, ...]:
        details, previous = record.details, NO_ROW
        if record.kind == Line.kind:
            before, then = self._last_lines.get(record.room, (NO_ROW, 0))
            previous = before if abs(record.at - then) < PAUSE_SECONDS else NO_ROW
            self._last_lines[record.room] = row, record.at
        self.words.add(terms(record.text))
        hashes = map(hash, (details.get("event"), record.room, record.account, details.get("character")))
        speaker = self.speakers.setdefault(str(details.get("speaker", "")).casefold(), len(self.speakers))
        asks = "?" in record.text or "？" in record.text
        return record.id, record.at, *hashes, speaker, previous, 0, bool(details.get("to")), asks, True

    def add_vectors(self, packed: Sequence[Sequence[Any]]) -> None:
        """Take pairs of a record's id and its stored vector."""
        rows = np.searchsorted(self.rows["id"], [record_id for record_id, _ in packed])
        vectors = np.array([np.frombuffer(vector, np.int8) for _, vector in packed])
        width = vectors.shape[1]
        self._vectors += bytes(max((rows.max() + 1) * width - len(self._vectors), 0))
        self._matrix(width)[rows] = vectors
        self.rows["norm"][rows] = np.linalg.norm(vectors, axis=1)

    def keep_only(self, ids: Iterable[int]) -> None:
        self.rows["is_kept"] = np.isin(self.rows["id"], list(ids))

    def within(self, reach: Reach) -> Mask:
        visible: Mask = self.rows["is_kept"].copy()
        if reach.rooms is not None:
            visible &= self.having("room", reach.rooms)
        if reach.account is not None:
            visible &= self.having("account", [reach.account])
        return visible

    def having(self, field: str, values: Collection[str | None]) -> Mask:
        return np.isin(self.rows[field], [hash(value) for value in values])

    def said_by(self, author: Author) -> Mask:
        theirs = self.having("account", [author.id]) & self.having("character", [author.character])
        return np.where(self.rows["is_reply"], False, theirs)

    def likeness(self, vector: NDArray[np.float32]) -> Scores:
        """The cosine with each row, or zero where it has no vector yet."""
        matrix, products = self._matrix(len(vector)), np.zeros(len(self.rows))
        # Unlike `@`, einsum neither copies the matrix as floats nor wakes a pool of threads.
        products[: len(matrix)] = np.einsum("ij,j->i", matrix, vector)
        cosines: Scores = products / np.maximum(self.rows["norm"], 1)
        return cosines

    def _matrix(self, width: int) -> NDArray[np.int8]:
        return np.frombuffer(self._vectors, np.int8).reshape(-1, width)

"""Stored words, and what a kind of them declares about itself."""

from collections.abc import Collection, Mapping
from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self, get_type_hints

from pydantic import BaseModel, ValidationError, create_model

from bot.events import Echo
from bot.settings import Settings

COLUMNS = ("kind", "server", "room", "persona", "account", "at", "text", "details", "id")
KINDS: dict[str, type["Kind"]] = {}


class Source(NamedTuple):
    """Where a record's words came from. Erasing either the event or the account takes the record with it."""

    event: str | None
    account: str | None


@dataclass(frozen=True, kw_only=True)
class Record:
    """One stored item, with the server, room, persona and account that it belongs to."""

    kind: str
    server: str
    room: str
    persona: str
    account: str  # whom it is for or about; empty if nobody in particular
    at: float
    text: str
    details: Mapping[str, Any] = field(default_factory=dict)
    sources: Collection[Source] = ()  # written, but not read back
    echoes: Collection[Echo] = ()  # the same, for single words that it repeats
    id: int = 0  # given when it is kept

    @property
    def reference(self) -> str:
        """Stands for an event's id where the words were in no message, as with a command."""
        return f"record:{self.id}"

    @property
    def words(self) -> str:
        """All in it that may be somebody's words."""
        return self.text

    def columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in COLUMNS}


@dataclass(frozen=True, kw_only=True)
class Kind(Record):
    """A frozen dataclass under this is a kind of record, named by its default `kind`. Its own fields are its details.

    It always goes with its sources and its account. What is declared here says when else it goes.
    """

    needs_source: ClassVar[bool] = True  # it holds somebody's words, so it must name an account, a source or an echo
    goes_with_room: ClassVar[bool] = True
    outlasts_edits: ClassVar[bool] = False  # it stays when a source is edited, unless words that it repeats go
    is_masked: ClassVar[bool] = True  # secrets in it are masked on the way in
    is_quotation: ClassVar[bool] = False  # whatever repeats any word of it goes with each of its sources

    @classmethod
    def seconds_kept(cls, settings: Settings) -> float | None:
        """None is for as long as its sources last."""
        return None

    def after_edit(self, text: str, *, has_lost_words: bool) -> Self | None:
        """What stays when a message that it came from is changed to `text`, with or without words that it repeats."""
        return self if self.outlasts_edits and not has_lost_words else None

    def after_amending(self, post_id: str, text: str) -> Self | None:
        """What stays when a persona's post that it came from is changed to `text`."""
        return None

    def without(self, words: Collection[str]) -> Self | None:
        """What stays when these telling words are taken back, which it repeats from a message that is not its own."""
        return None

    def __init_subclass__(cls) -> None:
        if name := vars(cls).get("kind"):
            own = f"{cls.__module__}.{cls.__qualname__}"  # a class with slots is made twice
            if name in KINDS and (other := f"{KINDS[name].__module__}.{KINDS[name].__qualname__}") != own:
                raise TypeError(f"{other} is already the kind of record called {name!r}")
            KINDS[name] = cls

    def __post_init__(self) -> None:
        values = ((name, getattr(self, name), default) for name, default in self._details().items())
        given = {name: value for name, value, default in values if value is not None or default is not None}
        undeclared = {name: value for name, value in self.details.items() if name not in self._details()}
        object.__setattr__(self, "details", undeclared | given)

    @classmethod
    def names(cls) -> list[str]:
        """Its own, and those of the kinds under it."""
        return [name for name, kind in KINDS.items() if issubclass(kind, cls)]

    @classmethod
    def read(cls, **values: Any) -> Self:
        """From a record's fields, with its details as a mapping."""
        details = values["details"]
        for name, default in cls._details().items():
            values[name] = details.get(name, None if default is MISSING else default)
        return cls(**values)

    def validate(self) -> None:
        """Raise ValueError, which names what is wrong and never quotes it."""
        try:
            self._model().model_validate(vars(self))
        except ValidationError as error:
            problems = (f"{problem['loc'][0]}: {problem['msg']}" for problem in error.errors())
            raise ValueError(f"A record of kind {self.kind!r} cannot be kept. {'; '.join(problems)}") from None
        if self.needs_source and not (self.account or self.sources or self.echoes):
            raise ValueError(f"A record of kind {self.kind!r} must name an account or a source, or none could erase it")

    @classmethod
    @cache
    def _details(cls) -> dict[str, Any]:
        """Each one's default."""
        common = {one.name for one in fields(Record)}
        return {one.name: one.default for one in fields(cls) if one.name not in common}

    @classmethod
    @cache
    def _model(cls) -> type[BaseModel]:
        hints = get_type_hints(cls)
        checked: dict[str, Any] = {name: (hints[name], ...) for name in (*COLUMNS, *cls._details())}
        return create_model(cls.__name__, **checked)


def record_in(row: object) -> Record:
    """From a row that has a record's columns, among others."""
    return typed(Record(**{name: getattr(row, name) for name in COLUMNS}))


def typed(record: Record) -> Record:
    """As its kind's type, if it has one."""
    kind = KINDS.get(record.kind)
    if not kind or isinstance(record, kind):
        return record
    return kind.read(**record.columns(), sources=record.sources, echoes=record.echoes)

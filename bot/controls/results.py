"""What a command returns, and the one renderer that puts it into words."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, ClassVar

import structlog
from pydantic_core import to_jsonable_python

from bot.venue import Button, File
from bot.wording import BUILT_IN, Catalogue, WordedError

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Answer:
    """A result in words, for the caller's eyes only. A front end pages a long text at line ends."""

    text: str
    files: tuple[File, ...] = ()
    buttons: tuple[Button, ...] = ()


@dataclass(frozen=True)
class Result:
    """What came of a command. A subclass gives `code` a default, and its own fields are the data."""

    outcome: ClassVar[str] = "done"

    code: str  # stable, and names the catalogue's entry that words the data
    _: KW_ONLY
    files: tuple[File, ...] = ()
    buttons: tuple[Button, ...] = ()
    catalogue: Catalogue = field(default=BUILT_IN, repr=False, compare=False)

    @property
    def text(self) -> str:
        return render(self).text

    def as_data(self) -> Mapping[str, Any]:
        common = {one.name for one in fields(Result)}
        return {one.name: getattr(self, one.name) for one in fields(self) if one.name not in common}

    def as_json(self) -> dict[str, Any]:
        """All but the files."""
        whole = {"outcome": self.outcome, "code": self.code, "data": self.as_data(), "buttons": self.buttons}
        return dict(to_jsonable_python(whole))


@dataclass(frozen=True)
class _Brief(Result):
    """A result with too little data to need a type of its own."""

    data: Mapping[str, Any] = field(default_factory=dict)

    def as_data(self) -> Mapping[str, Any]:
        return self.data


class Done(_Brief):
    """The result of a command that was carried out."""


class Question(_Brief):
    """The result of a command that does nothing until the caller presses one of the buttons."""

    outcome = "question"


class Refusal(_Brief):
    """The result of a command that was not carried out. Asking again in the same way will not help."""

    outcome = "refused"


class Failure(_Brief):
    """The result of a command that needed something which was not working. It may work later."""

    outcome = "failed"


class RefusalError(WordedError):
    """Ends a command with a Refusal. The message tells the caller why, and what would work."""


def refusal_of(error: WordedError) -> Refusal:
    return Refusal(error.code, error.data, catalogue=error.catalogue)


def result_of(returned: Result | Answer) -> Result:
    """A command may also answer in words of its own."""
    if isinstance(returned, Result):
        return returned
    return Done("common.verbatim", {"text": returned.text}, files=returned.files, buttons=returned.buttons)


def render(result: Result, *, markdown: bool = True) -> Answer:
    """Put a command's result into words."""
    try:
        text = result.catalogue.fill(result.code, result.as_data(), markdown=markdown)
    except Exception:  # an extension's entry may be missing or wrong, and the caller still needs an answer
        log.exception("wording.failed", code=result.code)
        return Answer(BUILT_IN.say("commands.fault"))
    return Answer(text, result.files, result.buttons)

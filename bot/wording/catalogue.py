"""Finding an entry, and filling it in."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Self

from jinja2 import Environment, FunctionLoader, StrictUndefined

ENGLISH = "en"

_OURS = Path(__file__).parent
_TAGS = {"<b>": "**", "</b>": "**", "<small>": "-# ", "</small>": ""}  # small print takes a whole line
_TAG = re.compile("|".join(_TAGS))
_MARKUP = re.compile(r"[\\*~|`\[<]|(?<![^\W_])_|_(?![^\W_])")  # an underscore inside a word is none


class Catalogue:
    """A folder of `LANGUAGE/AREA.toml` files, in which each entry is a Jinja template with the code `AREA.KEY`.

    What the folder lacks comes from the built-in one, and what a language lacks from English. A file is read when it is
    first needed.

    An entry may use `<b>…</b>`, `<small>…</small>`, `say(code, …)` for another entry, and the filters `listed`,
    `literal` (for people's words) and `plural(one=…, other=…)`, whose rules are in the language's grammar.toml. Only
    English is built in.
    """

    def __init__(self, folder: Path, language: str = ENGLISH) -> None:
        self._folders = [root / name for name in (language, ENGLISH) for root in (folder, _OURS)]
        self._markdown, self._plain = self._environment(markdown=True), self._environment(markdown=False)

    def say(self, code: str, /, **data: object) -> str:
        """The entry as Markdown. Raises LookupError if there is none."""
        return self.fill(code, data)

    def fill(self, code: str, data: Mapping[str, object], *, markdown: bool = True) -> str:
        return (self._markdown if markdown else self._plain).get_template(code).render(data).strip("\n")

    def source(self, code: str) -> str:
        area, _, key = code.partition(".")
        for folder in self._folders:
            if (entry := _entries(folder / f"{area}.toml").get(key)) is not None:
                return entry
        remedy = f"Add `{key}` to {self._folders[-2] / area}.toml, or pass the catalogue that has it"
        raise LookupError(f"There is no wording for {code!r}. {remedy}.")

    def _environment(self, *, markdown: bool) -> Environment:
        def say(code: str, /, **data: object) -> str:
            return self.fill(code, data, markdown=markdown)

        def plural(count: float, **forms: str) -> str:
            return forms.get(say("grammar.plural", count=count), forms["other"])

        def listed(parts: Iterable[object]) -> str:
            return say("grammar.list", parts=list(parts))

        def literal(text: str) -> str:
            """Somebody's words on one line, none of which is taken for Markdown."""
            line = " ".join(text.split())
            return _MARKUP.sub(r"\\\g<0>", line) if markdown else line

        def load(code: str) -> str:
            return _TAG.sub(lambda tag: _TAGS[tag[0]] if markdown else "", self.source(code))

        environment = Environment(
            loader=FunctionLoader(load),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.globals["say"] = say
        environment.filters |= {"plural": plural, "listed": listed, "literal": literal}
        return environment


@cache
def _entries(file: Path) -> dict[str, str]:
    return tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}


BUILT_IN = Catalogue(_OURS)
say = BUILT_IN.say


class WordedError(Exception):
    """An error whose message a member reads. `because` makes one that has a code, and so can be translated."""

    code = "common.verbatim"
    catalogue = BUILT_IN
    _data: Mapping[str, object] | None = None

    @classmethod
    def because(cls, code: str, catalogue: Catalogue = BUILT_IN, /, **data: object) -> Self:
        error = cls(catalogue.fill(code, data))
        error.code, error.catalogue, error._data = code, catalogue, data
        return error

    @property
    def data(self) -> Mapping[str, object]:
        return {"text": str(self)} if self._data is None else self._data

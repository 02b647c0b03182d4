"""The nine actions, and the form in which a model picks one."""

from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel, create_model

from bot.personas import Action

ENDINGS: tuple[Action, ...] = ("speak", "tool", "reject", "defer")

# Each action's one parameter. Those of the last four are passed to the tool that does the work.
PARAMETERS: dict[Action, tuple[str, Any]] = {
    **dict.fromkeys(ENDINGS, ("guidance", str)),
    "ponder": ("questions", list[str]),
    "observe": ("skip", int),
    "memorize": ("fact", str),
    "recall": ("query", str),
    "forget": ("what", str),
}


class Selection(BaseModel):
    action: Action

    @property
    def parameter(self) -> dict[str, Any]:
        name, kind = PARAMETERS[self.action]
        return {name: getattr(self, name, None) or kind()}


@lru_cache(maxsize=256)
def selection_among(actions: tuple[Action, ...]) -> type[Selection]:
    """An action that is not on offer cannot even be written down."""
    one_of: Any = Literal[actions]
    fields: dict[str, Any] = {name: (kind | None, None) for name, kind in (PARAMETERS[action] for action in actions)}
    return create_model("Selection", __base__=Selection, action=(one_of, ...), **fields)

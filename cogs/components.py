"""Buttons and forms. The id of each holds its command line, so it outlives the process that made it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import discord
import structlog
from discord import ui

from bot.controls import Command, Parameter
from bot.venue import Button

log = structlog.get_logger()

V = TypeVar("V", ui.View, ui.Modal)

ID_LIMIT, LABEL_LIMIT = 100, 80
MAX_BUTTONS = 20  # four rows, which leaves one for turning pages
MAX_FIELDS, TITLE_LIMIT, HINT_LIMIT, FIELD_LIMIT = 5, 45, 100, 4000


def view_of(buttons: Iterable[Button], *, last_row: Iterable[ui.Button[ui.View]] = ()) -> ui.View | None:
    """Buttons that Discord would refuse are left out, because it would refuse the whole message with them."""
    view = ui.View(timeout=None)
    for line, label in {f"/{button.command.lstrip('/')}": button.label for button in buttons}.items():
        if len(line) > ID_LIMIT or len(view.children) == MAX_BUTTONS:
            log.warning("button.dropped", command=line.split()[0], length=len(line))
        else:
            view.add_item(ui.Button(label=label[:LABEL_LIMIT], custom_id=line))
    for item in last_row:
        item.row = 4
        view.add_item(item)
    return _untracked(view) if view.children else None


def form_for(line: str, command: Command, missing: Sequence[Parameter], texts: Mapping[str, str]) -> ui.Modal:
    form = ui.Modal(title=f"/{command.path}"[:TITLE_LIMIT], custom_id=line)
    for parameter in missing[:MAX_FIELDS]:
        limit, text = min(parameter.option.most or FIELD_LIMIT, FIELD_LIMIT), texts.get(parameter.name)
        if text and len(text) > limit:
            continue  # it stays as it is, rather than be cut short
        is_prose = parameter.type is str and not parameter.choices
        field: ui.TextInput[ui.Modal] = ui.TextInput(
            custom_id=parameter.name,
            style=discord.TextStyle.paragraph if is_prose and limit > HINT_LIMIT else discord.TextStyle.short,
            default=text or None,
            required=parameter.is_required,
            placeholder=(", ".join(parameter.choices) or parameter.option.help)[:HINT_LIMIT],
            max_length=limit if is_prose else None,
        )
        form.add_item(ui.Label(text=parameter.name.replace("_", " ").capitalize(), component=field))
    return _untracked(form)


def filled_in(submission: dict[str, Any]) -> dict[str, str]:
    fields = (label["component"] for label in submission["components"])
    return {field["custom_id"]: field.get("value") or "" for field in fields}


def _untracked(view: V) -> V:
    view.stop()  # or discord.py would keep it in memory for ever, waiting for a press
    return view

"""Turning the values that a front end collected into a command's arguments."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from bot.controls.commands import Command, Option, Parameter, RoomId
from bot.controls.results import RefusalError
from bot.events import Attachment
from bot.personas import Persona
from bot.personas.first_names import first_names
from bot.personas.names import fold

FORM_LIMIT = 4000  # characters in one field of a form
MAX_NUMBER = 2**53 - 1  # the largest that Discord takes


def arguments_for(
    command: Command, parameters: Iterable[Parameter], values: Mapping[str, Any], personas: Sequence[Persona]
) -> dict[str, Any]:
    """Values may be typed already, or be text. May raise RefusalError."""
    given = {}
    for parameter in parameters:
        value, may_be_empty = values.get(parameter.name), parameter.option.in_form and not parameter.is_required
        if value is not None and (may_be_empty or str(value).strip()):
            given[parameter] = value
        elif parameter.is_required:
            raise RefusalError.because(
                "commands.missing", option=parameter.name, help=parameter.option.help, usage=command.usage
            )
    # Read last, since a value that is left out shifts the rest into the wrong places.
    return {parameter.name: _read(parameter, value, personas) for parameter, value in given.items()}


def _read(parameter: Parameter, value: Any, personas: Sequence[Persona]) -> object:
    text = value.id if isinstance(value, Persona) else str(value).strip()
    text = parameter.option.tidy(text) if parameter.option.tidy else text
    if parameter.type is Persona:
        return persona_called(text, personas)
    if parameter.type is RoomId:
        return RoomId(text)
    if parameter.type is Attachment:
        if not isinstance(value, Attachment):
            raise RefusalError.because("commands.not_a_file", option=parameter.name)
        return value
    if parameter.choices:
        if (choice := {one.lower(): one for one in parameter.choices}.get(text.lower())) is None:
            raise RefusalError.because("commands.not_a_choice", option=parameter.name, choices=parameter.choices)
        return choice
    try:
        return _adapter(parameter.type, parameter.option).validate_python(text)
    except ValidationError as error:
        raise _refusal(parameter, text, error.errors()[0]["type"]) from None


@cache
def _adapter(kind: type, option: Option) -> TypeAdapter[Any]:
    if kind in (int, float):
        limits = Field(ge=option.least, le=option.most, allow_inf_nan=False if kind is float else None)
    else:
        limits = Field(max_length=option.most if kind is str else None)
    limited: Any = Annotated[kind, limits]
    return TypeAdapter(limited)


def _refusal(parameter: Parameter, text: str, problem: str) -> RefusalError:
    name, least, most = parameter.name, parameter.option.least, parameter.option.most
    if parameter.type is bool:
        return RefusalError.because("commands.not_yes_or_no", option=name)
    if parameter.type is int:
        return RefusalError.because("commands.not_a_whole_number", option=name, least=least, most=most)
    if parameter.type is float:
        return RefusalError.because("commands.not_a_number", option=name, least=least, most=most)
    if problem == "string_too_long":
        return RefusalError.because("commands.too_long", option=name, most=most, length=len(text))
    return RefusalError.because("commands.unreadable", option=name)


def persona_called(name: str, personas: Sequence[Persona]) -> Persona:
    if found := next((persona for persona in personas if persona.is_called(name)), None):
        return found
    if bearer := first_names(personas).get(fold(name)):
        return persona_called(bearer, personas)
    near = difflib.get_close_matches(name.title(), [persona.name for persona in personas], n=1)
    raise RefusalError.because("commands.unknown_persona", near=next(iter(near), None))

"""The OpenAPI file: FastAPI's account of the routes, with a path for each command and the answers as they are."""

from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Request
from fastapi.openapi.utils import get_openapi

from bot.api import Attachment, Persona, RoomId
from bot.controls.commands import Command, Parameter
from bot.dashboard.api.commands import NOT_OFFERED
from bot.dashboard.visit import TheSite

Json = dict[str, Any]

ABOUT = """\
A manager makes tokens on the dashboard's API page. One with the scope `events` can only list rooms,
post events and fetch what came of them.

Every answer but a picture is an `Outcome`, whatever its status.
Rely on its `code` and `data`, since `text` may be reworded.
A `question` has changed nothing yet: send one of its buttons' `command` to `/press`."""
ANSWERS = {
    "200": "Done, or a question",
    "401": "The token is missing, wrong or revoked",
    "403": "You lack the rank or the scope, or the operator does not serve you",
    "404": "There is no such room or command, or you cannot see it",
    "422": "Refused. `data.option` names the value at fault, if one is",
    "429": "Too many requests",
    "503": "Discord, the model or the database is not working, or the day's budget is spent",
    "default": "Any other refusal, as of a body that is too large or no JSON",
}
TYPES: dict[type, str] = {int: "integer", float: "number", bool: "boolean"}
HINTS: dict[type, str] = {Persona: "a persona's name", RoomId: "a room's id"}

router = APIRouter()


@router.get("/openapi.json", include_in_schema=False)
async def description(request: Request, site: TheSite) -> Json:
    state = request.app.state
    if not hasattr(state, "routes_described"):  # it takes a while, and the routes never change
        state.routes_described = _routes(request, site.hearth.settings.web_address)
    offered = (one for path, one in site.hearth.controls.commands.items() if path not in NOT_OFFERED)
    paths = {f"/api/rooms/{{room}}/commands/{one.path.replace(' ', '/')}": {"post": _command(one)} for one in offered}
    return {**state.routes_described, "paths": state.routes_described["paths"] | paths}


def _routes(request: Request, address: str) -> Json:
    whole = get_openapi(
        title="Hearthside",
        version=version("hearthside"),
        description=ABOUT,
        routes=request.app.routes,
        servers=[{"url": address}],
    )
    for operation in (one for path in whole["paths"].values() for one in path.values()):
        operation["responses"] = _answers() | {"200": operation["responses"]["200"] | {"description": ANSWERS["200"]}}
        if "in person" in operation.get("tags", ()):
            operation["security"] = [{"session": []}]
    parts = whole["components"]
    for never_sent in ("HTTPValidationError", "ValidationError"):
        parts["schemas"].pop(never_sent, None)
    parts["responses"] = {
        status: {"description": meaning, "content": _json(_schema("Outcome"))} for status, meaning in ANSWERS.items()
    }
    parts["securitySchemes"] = {
        "token": {"type": "http", "scheme": "bearer"},
        "session": {"type": "apiKey", "in": "cookie", "name": request.app.state.site.cookie},
    }
    return whole | {"security": [{"token": []}, {"session": []}]}


def _command(command: Command) -> Json:
    options: Json = {"type": "object", "properties": {one.name: _option(one) for one in command.parameters}}
    if required := [one.name for one in command.parameters if one.is_required]:
        options["required"] = required
    return {
        "operationId": f"run_{command.path.replace(' ', '_')}",
        "tags": [f"/{command.path.split()[0]}"],
        "summary": command.help,
        "description": f"`{command.usage}`, for {'anyone' if command.rank == 'anyone' else f'a {command.rank}'}.",
        "x-rank": command.rank,
        "parameters": [{"name": "room", "in": "path", "required": True, "schema": {"type": "string"}}],
        "requestBody": {"required": True, "content": _json(options)},
        "responses": _answers(),
    }


def _option(parameter: Parameter) -> Json:
    option, kind = parameter.option, parameter.type
    if kind is Attachment:
        return _schema("Blob") | {"description": option.help}
    is_number = kind in (int, float)
    schema = {
        "type": TYPES.get(kind, "string"),
        "description": f"{option.help} ({HINTS[kind]})" if kind in HINTS else option.help,
        "enum": list(parameter.choices) or None,
        "minimum": option.least if is_number else None,
        "maximum" if is_number else "maxLength": option.most,
    }
    return {key: value for key, value in schema.items() if value is not None}


def _answers() -> Json:
    return {status: {"$ref": f"#/components/responses/{status}"} for status in ANSWERS}


def _schema(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def _json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}

"""A result as JSON. Every route that changes something answers in this shape."""

import base64
from typing import Any, Literal

from fastapi import Response
from pydantic import BaseModel, Field, create_model

from bot.api import Button, Result, render
from bot.dashboard.markup import markdown
from bot.dashboard.visit import Visit

STATUSES = {"done": 200, "question": 200, "refused": 422, "failed": 503}
FORBIDDEN = ("commands.needs_manager", "commands.needs_moderator", "commands.not_served", "commands.switched_off")


class Blob(BaseModel):
    name: str = Field(max_length=255)
    data: str = Field(description="The file's bytes, in base64")


class Outcome(BaseModel):
    outcome: Literal["done", "question", "refused", "failed"]
    code: str = Field(description="Stable, and says what the data means")
    data: dict[str, Any] = Field(description="`option`, in a refusal, names the value that is at fault")
    text: str = Field(description="The same in words, as Markdown")
    html: str
    buttons: list[Button]
    files: list[Blob]


def outcome_with(data: type[BaseModel]) -> type[Outcome]:
    """For the OpenAPI file, where a route's `data` has one shape."""
    return create_model(f"{data.__name__}Outcome", __base__=Outcome, data=(data, ...))


def outcome(result: Result, status: int | None = None, *, visit: Visit | None = None) -> Response:
    answer = render(result)
    files = [Blob(name=file.name, data=base64.b64encode(file.data).decode()) for file in answer.files]
    body = Outcome(**result.as_json(), text=answer.text, html=markdown(answer.text, visit), files=files)
    status = status or (403 if result.code in FORBIDDEN else STATUSES[result.outcome])
    return Response(body.model_dump_json(), status, media_type="application/json")

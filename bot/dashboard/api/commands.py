"""Every slash command, over HTTP."""

import base64

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from bot.api import Attachment, Done, RefusalError
from bot.dashboard.api.outcomes import Blob, Outcome, outcome
from bot.dashboard.denial import DeniedError
from bot.dashboard.visit import Here, Visit
from bot.dashboard.words import WORDS

NOT_OFFERED = ("dashboard",)  # or a session could renew itself for ever

router = APIRouter()

Values = dict[str, str | bool | int | float | Blob | None]


class Press(BaseModel):
    command: str = Field(max_length=4000, description="A button's `command`, or a line as typed in the terminal")


@router.post("/rooms/{room}/commands/{path:path}", include_in_schema=False)
async def run_command(visit: Here, path: str, values: Values) -> Response:
    return await _run(visit, path.replace("/", " "), values)


@router.post("/rooms/{room}/press", response_model=Outcome)
async def press(visit: Here, pressed: Press) -> Response:
    """Press one of the buttons that a result came with."""
    command, values = visit.hearth.controls.parse(pressed.command)
    return await _run(visit, command.path, dict(values))


@router.get("/rooms/{room}/zones", response_model=Outcome)
async def list_zones(visit: Here, typed: str = "") -> Response:
    """What the `timezone` command suggests for the letters typed so far, in `data.zones`."""
    zones = await visit.hearth.controls.suggest(visit.caller, "timezone", "zone", {"zone": typed})
    return outcome(Done("dashboard.zones", {"zones": zones}, catalogue=WORDS))


async def _run(visit: Visit, path: str, values: Values) -> Response:
    if path in NOT_OFFERED or path not in visit.hearth.controls.commands:
        raise DeniedError(404, "commands.unknown")
    given = {name: attached(name, value) if isinstance(value, Blob) else value for name, value in values.items()}
    return outcome(await visit.run(path, **given), visit=visit)


def attached(option: str, file: Blob) -> Attachment:
    try:
        data = base64.b64decode(file.data, validate=True)
    except ValueError:
        raise RefusalError.because("commands.not_a_file", option=option) from None
    return Attachment(name=file.name, media_type="", size=len(data), url="", data=data)

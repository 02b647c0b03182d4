"""What the composer calls. A bot on Discord has none of these."""

from dataclasses import replace
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Response
from pydantic import BaseModel, StringConstraints

from bot.api import Done
from bot.dashboard.api.commands import Press, press
from bot.dashboard.api.outcomes import Outcome, outcome
from bot.dashboard.denial import DeniedError
from bot.dashboard.playground.members import MANAGERS_NAME, caller_of, person
from bot.dashboard.playground.suggestions import suggestions
from bot.dashboard.playground.venue import INBOX, Playground
from bot.dashboard.rendering import page
from bot.dashboard.visit import IN_PERSON, Managing, TheSite
from bot.dashboard.words import WORDS

router = APIRouter(dependencies=[IN_PERSON], tags=["in person"])


class Typed(BaseModel):
    member: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=32)] = MANAGERS_NAME
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]


async def _venue(site: TheSite) -> Playground:
    assert site.playground, "these routes are added to no other site"
    return site.playground


TheVenue = Annotated[Playground, Depends(_venue)]


@router.post("/api/rooms/{room}/playground/say", response_model=Outcome)
async def say(visit: Managing, venue: TheVenue, typed: Typed) -> Response:
    """Type a line as any member of the playground. `/` begins a command, and `//` an aside that the cast skips."""
    author, room, text = person(typed.member), visit.caller.room, typed.text
    if text.startswith("/") and not text.startswith("//"):
        return await press(replace(visit, caller=caller_of(author, room)), Press(command=text))
    event = venue.write(room, author, text)
    if venue.is_ready:
        await visit.hearth.engine.hear(event)
    else:
        venue.unheard.append(event)
    return outcome(Done("playground.said", {"id": event.id}, catalogue=WORDS))


@router.get("/rooms/{room}/playground/panels", include_in_schema=False)
async def panels(visit: Managing, venue: TheVenue) -> Response:
    """The parts of the composer that change by themselves."""
    tries = suggestions(visit.caller.room, list(visit.hearth.casts.at(visit.caller.room)))
    return page(visit, "playground/panels.html", venue=venue, inbox=venue.transcript(INBOX), suggestions=tries)


@router.get("/rooms/{room}/playground/files/{line}/{index}", include_in_schema=False)
async def file(visit: Managing, venue: TheVenue, line: str, index: int) -> Response:
    files = next((one.files for one in venue.transcript(visit.caller.room.id) if one.id == line), ())
    if not 0 <= index < len(files):
        raise DeniedError(404, "dashboard.not_found")
    disposition = f"attachment; filename*=utf-8''{quote(files[index].name, safe='')}"
    return Response(files[index].data, 200, {"Content-Disposition": disposition}, "application/octet-stream")

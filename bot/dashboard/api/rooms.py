"""Where a program can go."""

from fastapi import APIRouter, Response

from bot.api import Done
from bot.dashboard.api.outcomes import Outcome, outcome
from bot.dashboard.visit import SignedIn
from bot.dashboard.words import WORDS

router = APIRouter(tags=["rooms"])


@router.get("/rooms", response_model=Outcome)
async def list_rooms(member: SignedIn) -> Response:
    """The channels and threads that you can use, in `data.rooms`: each with its `id`, `name` and `parent`."""
    rooms = [{"id": room.id, "name": room.name, "parent": room.parent} for room in member.rooms()]
    return outcome(Done("events.rooms", {"rooms": rooms}, catalogue=WORDS))

"""Trying a persona before it is saved."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field, StringConstraints

from bot.api import Done, Failure, ModelError, OverBudgetError
from bot.controls.persona_editing import Checked
from bot.dashboard import trial
from bot.dashboard.api.outcomes import Outcome, outcome
from bot.dashboard.visit import Managing
from bot.dashboard.words import WORDS

MAX_LINES, MAX_MESSAGE, MAX_REPLY = 20, 2000, 8000
UNSAVED = "trial chat"  # the id under which the calls for a new persona are counted, and shown

router = APIRouter()


class Line(BaseModel):
    is_persona: bool
    text: str = Field(min_length=1, max_length=MAX_REPLY)


class Trial(BaseModel):
    persona: str | None = Field(None, max_length=80, description="One of the server's own. Leave out for a new one")
    fields: dict[str, Any] = Field({}, description="What differs from it, as `persona edit` takes them")
    earlier: list[Line] = Field([], max_length=MAX_LINES, description="The trial so far, oldest first")
    message: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_MESSAGE)]


@router.post("/rooms/{room}/trial", response_model=Outcome)
async def try_persona(visit: Managing, asked: Trial) -> Response:
    """Get one reply from a draft of a persona. It counts against your allowance, and nothing is kept or posted."""
    visit.check_consent()
    values = {
        "persona": asked.persona,
        "name": asked.fields.get("name"),
        "fields": json.dumps(asked.fields, ensure_ascii=False),
    }
    checked = await visit.run("persona edit" if asked.persona else "persona create", **values, check_only=True)
    if not isinstance(checked, Checked):
        return outcome(checked)
    draft = checked.draft if asked.persona else checked.draft.model_copy(update={"id": UNSAVED})
    lines = [*((line.is_persona, line.text) for line in asked.earlier), (False, asked.message)]
    try:
        reply = await trial.answer(visit.hearth, visit.caller, draft, lines)
    except OverBudgetError:
        return outcome(Failure("commands.over_budget"))
    except ModelError:
        return outcome(Failure("commands.model_down"))
    data = {
        "persona": draft.name,
        "reply": reply.text[:MAX_REPLY],
        "citations": reply.citations,
        "is_rejected": reply.outcome == "rejected",
    }
    return outcome(Done("cast.tried", data, catalogue=WORDS))

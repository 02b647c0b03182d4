"""Cast: who there is, one persona, its editor, and the lorebooks that they share."""

import asyncio
from functools import cache
from typing import get_args

from fastapi import APIRouter, Response

from bot.api import Persona
from bot.controls.lorebooks import BookPage
from bot.controls.persona_fields import editable
from bot.controls.personas import PersonaDetails
from bot.controls.reviewing import review_persona
from bot.dashboard.api.trial import MAX_LINES, MAX_MESSAGE
from bot.dashboard.denial import DeniedError
from bot.dashboard.rendering import page
from bot.dashboard.visit import Here, Managing, Visit
from bot.personas.schema import Action
from bot.personas.style import OPEN_LENGTHS
from bot.personas.templates import read_template, template_names

router = APIRouter()


@router.get("/rooms/{room}/cast")
async def whole_cast(visit: Here) -> Response:
    may_add = visit.caller.is_manager and not visit.caller.room.is_dm
    return page(
        visit,
        "cast/index.html",
        listed=await visit.run("persona list"),
        moods=await visit.run("mood"),
        personas={one.id: one for one in visit.hearth.casts.of(visit.caller.room.server)},
        may_add=may_add,
        templates=await asyncio.to_thread(_templates) if may_add else {},
        books=await visit.run("lore list") if may_add else None,
    )


@router.get("/rooms/{room}/cast/new")
async def new_persona(visit: Managing) -> Response:
    return _editor(visit, None, editable(Persona(name="anybody")) | {"name": ""})


@router.get("/rooms/{room}/cast/personas/{persona}")
async def one_persona(visit: Here, persona: str, saved: bool = False) -> Response:
    found, shown = await _shown(visit, persona)
    tokens = visit.hearth.gateway.prompt_tokens()
    return page(
        visit,
        "cast/persona.html",
        persona=found,
        shown=shown,
        saved=saved,
        moods=await visit.run("mood", persona=found),
        traits=await visit.run("trait list", persona=found),
        history=await visit.run("trait history", persona=found),
        warnings=await asyncio.to_thread(review_persona, found, tokens) if shown.fields else (),
    )


@router.get("/rooms/{room}/cast/personas/{persona}/edit")
async def edit_persona(visit: Managing, persona: str) -> Response:
    found, shown = await _shown(visit, persona)
    if not shown.fields:
        raise DeniedError(403, "editing.operators", persona=found.name)
    return _editor(visit, found, dict(shown.fields))


@router.get("/rooms/{room}/cast/lorebook")
async def lorebook(
    visit: Managing, book: str = "", part: int = 1, entry: int | None = None, saved: int = 0
) -> Response:
    listed = await visit.run("lore show", book=book, page=part)
    if not isinstance(listed, BookPage):
        return page(visit, "cast/lorebook.html", listed=listed)
    opened = await visit.run("lore show", book=book, entry=entry) if entry else None
    return page(visit, "cast/lorebook.html", listed=listed, opened=opened, saved=saved)


async def _shown(visit: Visit, persona_id: str) -> tuple[Persona, PersonaDetails]:
    found = visit.persona(persona_id)
    shown = await visit.run("persona show", persona=found)
    if not isinstance(shown, PersonaDetails):
        raise DeniedError(403, shown.code, **shown.as_data())
    return found, shown


def _editor(visit: Visit, persona: Persona | None, stored: dict[str, object]) -> Response:
    limits = {"lengths": OPEN_LENGTHS, "actions": get_args(Action), "most_lines": MAX_LINES, "longest": MAX_MESSAGE}
    return page(visit, "cast/editor.html", persona=persona, stored=stored, **limits)


@cache
def _templates() -> dict[str, list[str]]:
    return {name: [member.persona.name for member in read_template(name)] for name in template_names()}

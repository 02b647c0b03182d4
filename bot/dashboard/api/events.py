"""Putting something that is not chat into a room."""

import asyncio
import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from bot.agents import agent_of, is_agent
from bot.api import Author, Done, Event, FindsMessages, Hearth, Post, RefusalError, Turn, plain_name, redact
from bot.controls.explaining import DecisionSummary, explanation_of
from bot.dashboard.api.outcomes import Outcome, outcome, outcome_with
from bot.dashboard.api.tokens import Name
from bot.dashboard.denial import DeniedError
from bot.dashboard.tokens import VIA
from bot.dashboard.visit import Managing, Visit, still_here
from bot.dashboard.words import WORDS
from bot.events import DICE, MESSAGE, OPENER
from bot.prompts.speakers import MARK

MAX_WAIT_SECONDS = 120

router = APIRouter(tags=["events"])


class Happening(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    kind: Annotated[str, StringConstraints(max_length=40, pattern=r"^\w[\w -]*$")] = Field(
        description="What it is, in a few plain words, but not `message`", examples=["chess move"]
    )
    author: Name = Field(description=f"Who did it. The cast knows them by this name and “{VIA}”", examples=["White"])
    text: str = Field(min_length=1, max_length=4000, examples=["Queen takes f7. Checkmate!"])
    reply_to: str | None = Field(None, max_length=100, description="The id of an event or a message in this room")
    show: bool = Field(True, description="Post a notice of it in the channel. The Live page shows it either way")
    wait: bool = Field(False, description="Answer only when the cast has finished with it")
    timeout: float = Field(30, gt=0, le=MAX_WAIT_SECONDS, description="The most seconds to wait")


class CastReply(BaseModel):
    id: str
    persona: str = Field(description="Its name")
    text: str


class Report(BaseModel):
    id: str
    is_finished: bool = Field(description="False while the cast is still deciding or writing")
    replies: list[CastReply]
    decisions: list[DecisionSummary] = Field(description="Empty, with no route, if `/why` would not answer you here")
    route: str | None
    mishap: str | None = Field(description="Why it came to nothing, though somebody meant to speak")


@router.post("/rooms/{room}/events", response_model=Outcome)
async def post_event(request: Request, visit: Managing, happening: Happening) -> Response:
    """Let the cast hear a game move, a review comment or the like. The room's mode and profile decide who speaks.

    `data.id` is the event's. With `wait`, `data` is all that `GET /events/{event}` would give.
    """
    _check(visit, happening)
    quote = await _quoted(visit, happening.reply_to) if happening.reply_to else None
    hearth, room, author = visit.hearth, visit.caller.room, _author(visit, happening.author)
    event = Event(
        id=f"event_{secrets.token_hex(12)}",
        room=room,
        author=author,
        at=hearth.scheduler.clock.now(),
        text=happening.text,
        kind=happening.kind,
        reply_to=happening.reply_to,
        quote=quote,
    )
    if not hearth.engine.scenes.admission.admits(event):
        raise RefusalError.because("events.unheard", WORDS, option="text")
    is_open = not hearth.engine.attention.why_closed(hearth.casts.at(room))
    if visit.site.playground or (happening.show and is_open):
        # The notice stands for the event: replies point to it, /why explains it, and deleting it takes the event back.
        event = replace(event, id=await hearth.venue.post(room, _notice(event, hearth.venue.max_length)))
    await hearth.engine.hear(event)
    if not happening.wait:
        return outcome(Done("events.heard", {"id": event.id}, catalogue=WORDS))
    turn = await _last_turn(hearth, event, happening.timeout)
    return _report(await still_here(request, visit), event, turn.replies if turn else ())


@router.get("/rooms/{room}/events/{event}", response_model=outcome_with(Report))
async def read_event(visit: Managing, event: str) -> Response:
    """What has come of an event that you posted, while it is among the room's recent lines."""
    scene = visit.hearth.engine.scenes[visit.caller.room.id]
    if not (found := scene.find(event)) or found.author.id != _account(visit):
        raise DeniedError(404, "events.unknown")
    answers = {one.post for one in scene.posts if event in one.events}
    return _report(visit, found, [one for one in scene.events if one.id in answers])


def _check(visit: Visit, happening: Happening) -> None:
    caller = visit.caller
    if happening.kind.casefold() in (MESSAGE, OPENER, DICE):
        raise RefusalError.because("events.kind_is_chat", WORDS, option="kind")
    if not caller.may_write(caller.room):
        raise DeniedError(403, "events.may_not_write")
    visit.check_consent()
    if not visit.hearth.is_started:
        raise DeniedError(503, "events.not_started")
    visit.site.rates.count("events", caller.room.server)


def _account(visit: Visit) -> str:
    account = visit.caller.author.id
    return account if is_agent(account) else agent_of(account)


def _author(visit: Visit, name: str) -> Author:
    """With no rank and no roles, since anybody may have written the text. Each name is a speaker of its own."""
    name = f"{plain_name(name).removesuffix(MARK)} {VIA}"
    return Author(id=_account(visit), name=name, character=name, is_playing=True)


async def _quoted(visit: Visit, event_id: str) -> Event:
    room, venue = visit.caller.room, visit.hearth.venue
    if visit.caller.may_read_back:
        if found := visit.hearth.engine.scenes[room.id].find(event_id):
            return found
        if isinstance(venue, FindsMessages) and (found := await venue.message(room, event_id)):
            return found
    raise RefusalError.because("events.no_such_message", WORDS, option="reply_to")


def _notice(event: Event, most: int) -> Post:
    text = WORDS.say("events.notice", kind=event.kind, author=event.author.label, text=redact(event.text))
    most -= 10  # for the venue's mark of small print
    return Post(text=text if len(text) <= most else f"{text[:most]}…", reply_to=event.reply_to, is_small_print=True)


def _turn_for(hearth: Hearth, event: Event) -> Turn | None:
    turns = hearth.engine.turns.of(event.room.id)
    return next((turn for turn in turns if any(one.id == event.id for one in turn.fragments)), None)


async def _last_turn(hearth: Hearth, event: Event, seconds: float) -> Turn | None:
    """There may be several, since one starts again when the same author adds to it."""
    last = None
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while turn := _turn_for(hearth, event):
                last = turn
                await turn.ended.wait()
    return last


def _report(visit: Visit, event: Event, replies: Iterable[Event]) -> Response:
    scenes, room = visit.hearth.engine.scenes, event.room
    posts = [one for one in replies if not scenes.retracted.takes_post(one)]
    trace = next((one for one in reversed(scenes[room.id].traces) if event.id in one.events), None)
    names = {one.id: one.name for one in visit.hearth.casts.of(room.server)}
    told = explanation_of(trace, names) if trace and visit.may_ask_why else None
    report = Report(
        id=event.id,
        is_finished=not _turn_for(visit.hearth, event),
        replies=[CastReply(id=one.id, persona=one.author.name, text=one.text) for one in posts],
        decisions=list(told.decisions) if told else [],
        route=told.route if told else None,
        mishap=told.mishap if told else None,
    )
    return outcome(Done("events.answered", dict(report), catalogue=WORDS))

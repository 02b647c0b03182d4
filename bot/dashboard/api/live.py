"""The Live page, for a program."""

from dataclasses import replace

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from bot.api import Done, redact
from bot.controls.explaining import DecisionSummary, EvaluationSummary
from bot.dashboard.api.outcomes import outcome, outcome_with
from bot.dashboard.live.curves import Curve
from bot.dashboard.live.feed import Cost, Entry, Why
from bot.dashboard.live.view import view_for
from bot.dashboard.visit import Here
from bot.dashboard.words import WORDS

router = APIRouter(tags=["rooms"])


class Reasons(BaseModel):
    decisions: list[DecisionSummary]
    route: str | None
    evaluations: list[EvaluationSummary]
    actions: list[str]
    tools: list[str]
    sources: list[str] = Field(description="A line of Markdown each")
    read: list[str] = Field(description="The ids of the lines that the prompt held")
    mishap: str | None = Field(description="Why it came to nothing, though somebody meant to speak")
    seconds: float
    tokens: int
    cached_tokens: int
    cost: Cost | None = Field(description="Only for its asker and for managers, and where the model has a price")


class LiveLine(BaseModel):
    id: str
    at: float = Field(description="In seconds since 1970")
    author: str = Field(description="The name that readers see. Empty, as is the text, for a rejected message")
    persona: str | None = Field(description="Its id, where one of the cast wrote this")
    text: str
    footnote: str = Field(description="As Markdown: an event's kind, dice, and the names of files")
    reply_to: str | None
    why: Reasons | None = Field(description="What the cast made of it")


class Temperature(BaseModel):
    persona: str
    name: str
    temperature: float
    threshold: float
    history: list[float] = Field(description="At even steps over the last `minutes`, ending now")


class Live(BaseModel):
    lines: list[LiveLine] | None = Field(description="Oldest first. Null if `/why` would not answer you here")
    temperatures: list[Temperature] = Field(description="Of the eight warmest. The `heat` command gives everybody's")
    minutes: int
    is_busy: bool = Field(description="The cast is deciding or writing")
    muted_until: float | None = Field(description="While the cast is muted here, when that ends. In seconds since 1970")


@router.get("/rooms/{room}/live", response_model=outcome_with(Live))
async def read_live(visit: Here) -> Response:
    """The room's latest lines as the cast reads them, each with what it made of it, and its temperatures."""
    view = await view_for(visit)
    if not view.chart:
        assert view.refusal
        return outcome(view.refusal)
    live = Live(
        lines=None if view.refusal else [_line(one) for one in view.entries],
        temperatures=[_temperature(one) for one in view.chart.curves],
        minutes=view.chart.minutes,
        is_busy=view.is_busy,
        muted_until=visit.muted_until,
    )
    return outcome(Done("live.read", dict(live), catalogue=WORDS))


def _line(entry: Entry) -> LiveLine:
    """With no account, which would give away who plays a character."""
    line = entry.line
    return LiveLine(
        id=line.id,
        at=line.at,
        author=line.author.label,
        persona=entry.persona.id if entry.persona else None,
        text=redact(line.text),
        footnote=line.footnote,
        reply_to=line.reply_to,
        why=_reasons(entry.why) if entry.why else None,
    )


def _reasons(why: Why) -> Reasons:
    told = why.told
    return Reasons(
        decisions=[replace(one, reason=redact(one.reason)) for one in told.decisions],
        route=told.route,
        evaluations=[replace(one, reasoning=redact(one.reasoning)) for one in told.evaluations],
        actions=list(told.actions),
        tools=list(told.tools),
        sources=list(told.notes),
        read=list(why.read),
        mishap=told.mishap,
        seconds=told.seconds,
        tokens=told.tokens,
        cached_tokens=why.cached_tokens,
        cost=why.cost,
    )


def _temperature(curve: Curve) -> Temperature:
    return Temperature(
        persona=curve.persona.id,
        name=curve.persona.name,
        temperature=curve.temperatures[-1],
        threshold=curve.threshold,
        history=[round(one, 3) for one in curve.temperatures],
    )

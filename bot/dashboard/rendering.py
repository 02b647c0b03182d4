"""Filling in the templates. Everything is escaped, so people's text stays text."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from bot.api import Persona, redact
from bot.dashboard.markup import moment, short_markdown
from bot.dashboard.site import Site
from bot.dashboard.visit import Visit


class Tab(NamedTuple):
    path: str
    title: str
    needs: str = ""  # the property of a caller that lets them in


TABS = (
    Tab("live", "Live"),
    Tab("cast", "Cast"),
    Tab("tuning", "Tuning", "is_manager"),
    Tab("knowledge", "Knowledge", "is_moderator"),
    Tab("stories", "Stories"),
    Tab("moderation", "Moderation", "is_moderator"),
    Tab("usage", "Usage"),
    Tab("me", "My data"),
    Tab("tokens", "API", "is_manager"),
)


@pass_context
def _markdown(context: Context, text: str) -> Markup:
    return short_markdown(text, context.get("visit"))


def _digest(text: str) -> int:
    return zlib.crc32(text.encode())


def _hue(name: str) -> int:
    """Which of the style sheet's eight colours a name gets. These three bits tell the shipped cast apart."""
    return (_digest(name) >> 16) % 8


def _names(personas: Iterable[Persona]) -> dict[str, str]:
    return {persona.id: persona.name for persona in personas}


TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "markdown": _markdown,
    "masked": redact,
    "moment": moment,
    "number": "{:,}".format,
    "digest": _digest,
    "hue": _hue,
    "names": _names,
}


def bare_page(site: Site, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    return HTMLResponse(TEMPLATES.get_template(template).render(root=site.root, status=status, **values), status)


def page(visit: Visit, template: str, /, **values: object) -> HTMLResponse:
    tabs = [tab for tab in TABS if not tab.needs or getattr(visit.caller, tab.needs)]
    with visit.site.rates.timing(visit.caller.author.id):
        return bare_page(visit.site, template, 200, visit=visit, caller=visit.caller, tabs=tabs, **values)

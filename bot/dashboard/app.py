"""The one place where the routes are gathered."""

from pathlib import Path
from typing import Any, cast

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from bot.dashboard import entering
from bot.dashboard.api import commands, description, events, faces, rooms, tokens, trial
from bot.dashboard.api import live as live_api
from bot.dashboard.api import tuning as tuning_api
from bot.dashboard.errors import HANDLERS
from bot.dashboard.guards import Guards
from bot.dashboard.pages import cast as cast_pages
from bot.dashboard.pages import knowledge, live, me, moderation, stories, tuning, usage
from bot.dashboard.pages import tokens as tokens_page
from bot.dashboard.playground import routes as playground
from bot.dashboard.site import Site

API = [
    commands.router,
    tuning_api.router,
    description.router,
    events.router,
    faces.router,
    live_api.router,
    rooms.router,
    tokens.router,
    trial.router,
]
PAGES = [
    cast_pages.router,
    entering.router,
    knowledge.router,
    live.router,
    stories.router,
    me.router,
    moderation.router,
    usage.router,
    tuning.router,
    tokens_page.router,
]


def make_app(site: Site) -> FastAPI:
    app = FastAPI(
        openapi_url=None,  # api/description.py serves it, and FastAPI's pages for it would load scripts from a CDN
        redirect_slashes=False,
        exception_handlers=cast(Any, HANDLERS),
    )
    app.state.site = site
    app.add_middleware(Guards, site=site)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for router in API:
        app.include_router(router, prefix="/api")
    for router in PAGES:
        app.include_router(router, include_in_schema=False)
    if site.playground:
        app.include_router(playground.router)
    return app

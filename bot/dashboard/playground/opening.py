"""A hearth whose only front end is the playground."""

import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

from bot.api import Caller, Clock, Config, ConfigError, Erased, Hearth, Posted, Provider, open_hearth
from bot.clock import SystemClock
from bot.dashboard.playground.members import GENERAL, HELP, MANAGER, SERVER
from bot.dashboard.playground.venue import Changed, Playground
from bot.personas.reloading import reloading

LOOPBACK, USUAL_PORT = "127.0.0.1", 4327  # a browser keeps its drafts by port
# These are about the operator's Discord bot, which may be running on the same settings.
SET_ASIDE = {"web_url": None, "allowed_servers": (), "allowed_roles": (), "shard_ids": (), "shard_count": None}


@dataclass
class Opened:
    hearth: Hearth
    venue: Playground

    async def link(self) -> str:
        result = await self.hearth.controls.execute(Caller(author=MANAGER, room=GENERAL), "dashboard", {})
        return str(result.as_data()["url"])

    async def wake(self) -> None:
        """Load the models, which may mean a download. The pages work meanwhile, and typed lines wait their turn."""
        await self.hearth.gateway.prepare()
        if self.hearth.gateway.models.is_cautious:  # the reflex routes, so the first line needs it
            await self.hearth.memory.search.embedder.load()
        await self.hearth.start()
        while self.venue.unheard:
            event = self.venue.unheard.popleft()
            if await self.venue.message(event.room, event.id):  # its author may have erased it
                await self.hearth.engine.hear(replace(event, at=self.hearth.scheduler.clock.now()))
        self.venue.is_ready = True


@asynccontextmanager
async def open_playground(
    config: Config, port: int | None = None, clock: Clock | None = None, providers: Mapping[str, Provider] | None = None
) -> AsyncIterator[Opened]:
    settings = config.settings.model_copy(update=SET_ASIDE | {"web_host": LOOPBACK, "web_port": _free_port(port)})
    venue = Playground(clock := clock or SystemClock())
    opening = open_hearth(replace(config, settings=settings), venue, clock, providers)
    async with opening as hearth, reloading(settings, hearth.casts):
        venue.changes.subscribe(Changed, hearth.activity.publish)  # where the Live page listens
        hearth.notifier.subscribe(Posted, venue.note_answer)
        hearth.notifier.subscribe(Erased, venue.erase)
        await hearth.choices.change(SERVER, HELP.id, lambda chosen: {"mode": chosen.mode or "help"})
        yield Opened(hearth, venue)


def _free_port(asked: int | None) -> int:
    for port in [asked] if asked else [USUAL_PORT, 0]:
        with suppress(OSError), socket.create_server((LOOPBACK, port)) as probe:
            return int(probe.getsockname()[1])
    raise ConfigError(f"Port {asked or USUAL_PORT} is in use, or not allowed. Choose another, or leave out --port.")

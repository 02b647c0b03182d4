"""Plugging the dashboard into a hearth. While it is off, nothing that serves pages is imported."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from bot.api import Erased, Extension, Hearth, KnowsMembers, Parts
from bot.app.extensions import BUILT_IN
from bot.dashboard.door import Door, DoorCommands


@asynccontextmanager
async def setup(hearth: Hearth) -> AsyncIterator[Parts]:
    if not isinstance(hearth.venue, KnowsMembers):  # such as the terminal, which leaves the port to the bot
        yield Parts(commands=[DoorCommands(None, "dashboard.not_here")])
        return
    if not hearth.settings.web_port:
        yield Parts(commands=[DoorCommands(None)])
        return
    from bot.dashboard.app import make_app
    from bot.dashboard.serving import serving
    from bot.dashboard.site import Site

    site = Site(hearth, hearth.venue, Door(hearth.settings.web_address, hearth.scheduler.clock))
    async with AsyncExitStack() as stack:
        stack.callback(hearth.notifier.subscribe(Erased, site.door.erase))
        await stack.enter_async_context(serving(make_app(site), hearth.settings))
        stack.callback(site.watchers.close)
        yield Parts(commands=[DoorCommands(site.door)])


extension = Extension(name=BUILT_IN, setup=setup)

"""The real web server on a loopback port, over the tests' world."""

import os
import shutil
import socket
from contextlib import AsyncExitStack
from pathlib import Path

import httpx2
import pytest

from bot.controls import Caller
from tests.world import ANA, BEN, GENERAL, OWNER

SIZES = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 375, "height": 720}}
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


class Web:
    def __init__(self, world, closing):
        self.world, self._closing = world, closing

    @property
    def address(self):
        return self.world.settings.web_address

    async def link(self, by=OWNER, where=GENERAL):
        self.world.venue.members.setdefault((where.server, by.id), by)
        return (await self.world.hearth.controls.execute(Caller(author=by, room=where), "dashboard", {})).url

    async def stranger(self):
        client = httpx2.AsyncClient(base_url=self.address, trust_env=False, verify=False, timeout=30)
        return await self._closing.enter_async_context(client)

    async def signed_in(self, by=OWNER, where=GENERAL):
        client = await self.stranger()
        (await client.post("/enter", json={"code": (await self.link(by, where)).partition("#")[2]})).raise_for_status()
        return client


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def settings(settings):
    return settings.model_copy(update={"web_port": free_port()})


@pytest.fixture
async def web(world):
    world.venue.members = {(GENERAL.server, one.id): one for one in (OWNER, ANA, BEN)}
    async with AsyncExitStack() as closing:
        yield Web(world, closing)


@pytest.fixture(params=SIZES)
async def tab(request):
    """A tab of Chromium, at each size. Mark the test as slow. A script's error or a blocked resource fails it."""
    from playwright.async_api import async_playwright, expect

    expect.set_options(timeout=20_000)  # no test is about speed
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "these tests need Chromium on the PATH"
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=OFFLINE)
        context = await browser.new_context(viewport=SIZES[request.param])
        page, faults = await context.new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield page
        await browser.close()
    assert faults == []


@pytest.fixture
def visit(web, tab):
    async def sign_in_and_open(path, by=OWNER, where=GENERAL):
        await tab.goto(await web.link(by, where))
        await tab.wait_for_url("**/live")
        await tab.goto(f"{web.address}/rooms/{where.id}/{path}")

    return sign_in_and_open


@pytest.fixture
def look(tab):
    """Checks the accessibility rules, light and dark. With SCREENSHOTS set, leaves pictures in that folder."""
    from axe_playwright_python.async_playwright import Axe

    async def check(name):
        assert await tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), "it scrolls sideways"
        for scheme in ("dark", "light"):
            await tab.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            if folder := os.environ.get("SCREENSHOTS"):
                file = Path(folder, f"{name}-{tab.viewport_size['width']}-{scheme}.png")
                await tab.screenshot(path=file, full_page=True, caret="initial")
            found = await Axe().run(tab, options={"preload": False, "resultTypes": ["violations"]})
            assert not found.violations_count, found.generate_report()

    return check

"""The dashboard on a sub-path, behind a proxy that takes that path off and one that does not."""

import aiohttp
import pytest
from aiohttp import web as server
from aiohttp.test_utils import TestServer
from playwright.async_api import expect

from bot.dashboard.rendering import TABS
from tests.world import GENERAL

ROOT = "/the/cast"


@pytest.fixture(params=["strips", "keeps"])
async def strays(request, web):
    """Puts the proxy in front, and collects the requests that left the sub-path or found nothing."""
    strays, behind = [], web.address

    async def forward(asked):
        if not asked.path.startswith(ROOT):
            strays.append(asked.path)
            return server.Response(status=404)
        url = behind + (asked.path_qs.removeprefix(ROOT) if request.param == "strips" else asked.path_qs)
        sent = {"headers": asked.headers, "data": await asked.read() or None, "allow_redirects": False}
        async with aiohttp.request(asked.method, url, **sent) as answer:
            if answer.status == 404:
                strays.append(asked.path)
            await (response := server.StreamResponse(status=answer.status, headers=answer.headers)).prepare(asked)
            async for chunk in answer.content.iter_any():
                await response.write(chunk)
            return response

    app = server.Application()
    app.router.add_route("*", "/{path:.*}", forward)
    async with TestServer(app, host="127.0.0.1") as proxy:
        await web.world.restart(web_url=f"http://127.0.0.1:{proxy.port}{ROOT}")
        yield strays


async def test_a_member_gets_in_and_gives_a_command(web, strays):
    client = await web.signed_in()
    for start in (web.address, f"{web.address}/"):
        page = await client.get(start, follow_redirects=True)
        assert (page.status_code, page.url.path) == (200, f"{ROOT}/rooms/{GENERAL.id}/live")
    assert (await client.get("/static/site.css")).status_code == 200
    assert (await client.post(f"/api/rooms/{GENERAL.id}/commands/heat", json={})).status_code == 200
    assert strays == []


@pytest.mark.slow
@pytest.mark.parametrize("tab", ["desktop"], indirect=True)
async def test_no_page_leaves_the_sub_path(web, strays, tab, visit):
    await visit("me")
    for one in TABS:
        await tab.get_by_role("navigation", name="Pages").get_by_role("link", name=one.title).click()
        await expect(tab.locator(".tabs [aria-current]")).to_have_text(one.title)
        await tab.wait_for_load_state()
    await tab.get_by_role("button", name="Sign out").click()
    await expect(tab.get_by_role("heading", level=1)).to_have_text("You are not signed in.")
    assert strays == []

import pytest
from playwright.async_api import expect

from tests.world import ANA


@pytest.mark.slow
async def test_a_member_tells_a_persona_a_fact(web, tab, visit, look):
    await visit("me", by=ANA)
    await tab.get_by_role("button", name="Remember this").click()
    await expect(tab.get_by_label("A fact about you")).to_have_attribute("aria-invalid", "true")
    await look("me")
    await tab.get_by_label("A fact about you").fill("I keep bees")
    await tab.reload()
    await tab.get_by_role("button", name="Remember this").click()
    await expect(tab.get_by_role("status")).to_contain_text("Mira")
    assert "I keep bees" in await web.world.command("memory list Mira", by=ANA)

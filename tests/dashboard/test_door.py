"""Links and sessions, and the settings that say where they lead."""

import pytest
from structlog.testing import capture_logs

from bot.api import ConfigError, open_hearth
from bot.app import load_config
from bot.cli.check_report import report
from bot.cli.terminal_venue import TerminalVenue
from bot.controls import Caller
from bot.dashboard import door
from bot.settings import load_settings
from tests.world import ANA, BEN, ELSEWHERE, GENERAL, OWNER

ME = f"/rooms/{GENERAL.id}/me"


async def enter(web, link):
    return await (await web.stranger()).post("/enter", json={"code": link.partition("#")[2]})


async def test_a_link_works_once_and_only_for_minutes(web):
    link, late = await web.link(), await web.link()
    assert [(await enter(web, link)).status_code for _ in range(2)] == [204, 401]
    web.world.clock.advance(door.LINK_MINUTES * 60 + 1)
    assert (await enter(web, late)).json()["code"] == "dashboard.link_used"


async def test_a_session_ends_with_time_and_with_signing_out(web):
    stays, leaves = await web.signed_in(), await web.signed_in()
    copied = dict(leaves.cookies)
    await leaves.post("/leave", json={})
    leaves.cookies.update(copied)
    assert [(await one.get(ME)).status_code for one in (stays, leaves)] == [200, 401]
    web.world.clock.advance(door.SESSION_SECONDS + 1)
    assert (await stays.get(ME)).status_code == 401


def test_one_member_cannot_crowd_out_anothers_link_or_session(world, monkeypatch):
    monkeypatch.setattr(door, "CAPACITY", door.MOST_EACH + 2)
    way_in = door.Door("", world.clock)

    def code(by):
        return way_in.link_for(Caller(author=by, room=GENERAL)).partition("#")[2]

    link, session = code(ANA), way_in.enter(code(ANA))
    keys = [(code(BEN), way_in.enter(code(BEN)))[1] for _ in range(50)]
    assert way_in.holder_of(session) and way_in.enter(link)
    assert way_in.holder_of(keys[-1]) and not way_in.holder_of(keys[0])


async def test_erasure_ends_every_way_in_but_the_browser_that_asked(web):
    asking, other, bens = await web.signed_in(ANA), await web.signed_in(ANA, ELSEWHERE), await web.signed_in(BEN)
    link = await web.link(ANA)
    erased = await asking.post(f"/api/rooms/{GENERAL.id}/commands/privacy", json={"action": "erase", "sure": True})
    assert erased.json()["code"] == "privacy.erased"
    await web.world.hearth.idle()
    assert [(await one.get(ME)).status_code for one in (asking, other, bens)] == [200, 401, 200]
    assert (await enter(web, link)).status_code == 401
    await web.world.command("privacy erase sure=yes", by=ANA)
    assert (await asking.get(ME)).status_code == 401


async def test_coming_back_to_a_server_does_not_revive_a_session(web):
    one, two = await web.signed_in(ANA), await web.signed_in(ANA)
    del web.world.venue.members[GENERAL.server, ANA.id]
    assert (await one.get(ME)).json()["code"] == "dashboard.no_member"
    web.world.venue.members[GENERAL.server, ANA.id] = ANA
    assert [(await client.get(ME)).status_code for client in (one, two)] == [401, 401]


async def test_the_terminal_leaves_the_port_to_the_bot_and_says_so(web, tmp_path):
    config = load_config(web.world.settings.model_copy(update={"data_dir": tmp_path / "other"}))
    async with open_hearth(config, TerminalVenue(tmp_path), providers={"openai": web.world.model}) as hearth:
        answer = await hearth.controls.run(Caller(author=OWNER, room=GENERAL), "dashboard", {})
    assert "hearthside web" in answer.text


async def test_a_second_process_on_the_same_port_is_told_what_to_change(web, tmp_path):
    config = load_config(web.world.settings.model_copy(update={"data_dir": tmp_path / "other"}))
    with pytest.raises(ConfigError, match="Change WEB_PORT"):
        async with open_hearth(config, web.world.venue, providers={"openai": web.world.model}):
            pass


def settings_from(tmp_path, lines):
    (tmp_path / ".env").write_text(f"WEB_PORT=8080\n{lines}\n")
    return load_settings(tmp_path / ".env")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("WEB_HOST=0.0.0.0", "WEB_HOST.*set WEB_URL"),
        ("WEB_HOST=::", "WEB_HOST.*set WEB_URL"),
        ("WEB_HOST=localhost:80", "WEB_HOST.*WEB_PORT"),
        ("WEB_URL=example.com", "WEB_URL.*https://"),
        ("WEB_URL=https://", "WEB_URL.*such as"),
        ("WEB_URL=https://example.com:port", "WEB_URL.*such as"),
        ("WEB_URL=http://0.0.0.0:8080", "WEB_URL.*can reach"),
        ("WEB_URL=https://me:pw@example.com", "WEB_URL.*password"),
        ("WEB_URL=https://example.com/?a", "WEB_URL.*password"),
        ("WEB_URL=https://example.com/a;b", "WEB_URL.*letters"),
        ("WEB_URL=https://example.com/api/", "WEB_URL.*of its own"),
    ],
)
def test_an_address_that_could_not_work_is_a_settings_error(tmp_path, line, complaint):
    with pytest.raises(ConfigError, match=complaint):
        settings_from(tmp_path, line)


@pytest.mark.parametrize(
    ("lines", "address", "is_warned"),
    [
        ("", "http://127.0.0.1:8080", False),
        ("WEB_HOST=[::1]", "http://[::1]:8080", False),
        ("WEB_HOST=192.0.2.1", "http://192.0.2.1:8080", True),
        ("WEB_HOST=0.0.0.0\nWEB_URL=http://localhost:8080/", "http://localhost:8080", False),
        ("WEB_URL=https://Bücher.example:443/Cast/", "https://xn--bcher-kva.example/Cast", False),
        ("WEB_URL=http://example.com", "http://example.com", True),
    ],
)
def test_the_address_is_spelt_as_a_browser_would(tmp_path, lines, address, is_warned):
    settings = settings_from(tmp_path, lines)
    assert (settings.web_address, bool(settings.web_warning)) == (address, is_warned)


def test_check_warns_of_plain_http(settings, capsys):
    report(settings.model_copy(update={"web_url": "http://cast.example"}))
    assert "Warning: The dashboard's links go to http://cast.example" in capsys.readouterr().err


async def test_the_log_warns_of_plain_http(web):
    with capture_logs() as logs:
        await web.world.restart(web_url="http://cast.example")
    assert "dashboard.plain_http" in [log["event"] for log in logs]
